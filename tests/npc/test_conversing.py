from support import codes, play, results


async def test_converse_checks_distance_and_availability_and_approach_does_the_walk(tmp_path):
    run = await play(
        tmp_path,
        """
        actors:
          Ada:
            script:
              - converse: {target: Bram, text: Too far.}
              - approach_and_converse: {target: Bram, text: First try.}
              - approach_and_converse: {target: Bram, text: Second try.}
              - converse: {target: Bram, text: No answer to this., seconds: 0.5}
          Bram:
            at: [20, 0, 0]
            busy: 1
            script:
              - wait_for: {heard: {contains: Second}}
              - reply_to: {source: Ada, text: Here I am.}
              - wait: {ticks: 40}
        """,
    )
    assert codes(run, "Ada") == ["target_too_far", "busy", "answered", "no_answer"]
    _, walked, answered, _ = results(run, "Ada")
    assert (walked.distance_before, walked.distance_after <= 2, answered.answer) == (20, True, "Here I am.")
