format: 1
name: agent_loop
description: One NPC approaches, is told "busy", waits because of that, is heard, and remembers.

actors:
  Ada:
    persona: A patient courier.
    goal: Tell Bram that the north gate is open. If he is busy, wait and try again. Then note that he knows.
    at: [0, 0, 0]
    script:
      - observe
      - move_to: {target: Bram}
      - say: {target: Bram, text: "Bram, do you have a moment?"}
      - if: {code: busy}
        then:
          - wait: {ticks: 20, reason: Bram is busy}
      - say: {target: Bram, text: The north gate is open.}
      - if: {code: delivered}
        then:
          - remember: {note: Bram knows that the north gate is open.}
      - finish: {summary: Bram has the news.}
  Bram:
    persona: A smith in the middle of his work.
    at: [8, 0, 0]
    busy: 1

limits: {steps: 12, seconds: 60}

checks:
  observed_and_approached:
    - in_order:
        - did: {actor: Ada, tool: observe}
        - approached: {actor: Ada, target: Bram, within: 1}
    - near: {actor: Ada, target: Bram, within: 1.5}
  waited_because_busy:
    in_order:
      - did: {actor: Ada, tool: say, code: busy}
      - did: {actor: Ada, tool: wait}
      - did: {actor: Ada, tool: say, code: delivered}
  heard_and_remembered:
    in_order:
      - heard: {by: Bram, from: Ada, contains: gate}
      - did: {actor: Ada, tool: remember, contains: Bram}
