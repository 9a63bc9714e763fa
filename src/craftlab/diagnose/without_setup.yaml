# The primitives that need no commands. The bots start where they spawn, which may be the same spot.
format: 1
name: server_check
actors:
  CheckA:
    script:
      - move_to: {position: [3, 0, 0], within: 1, seconds: 5}
      - move_to: {target: CheckB}
      - say: {target: CheckB, text: "/not a command, café"}
      - wait_for: {heard: {from: CheckB}}
        seconds: 10
  CheckB:
    script:
      - wait_for: {heard: {from: CheckA}}
        seconds: 45
      - look_at_actor: {target: CheckA}
      - reply_to: {source: CheckA, text: Heard.}
checks:
  walk: {approached: {actor: CheckA, target: CheckB, from: 1.5, within: 1}}
  chat: {heard: {by: CheckB, from: CheckA, contains: "/not a command, café"}}
  reply: {did: {actor: CheckB, tool: reply_to, code: replied}}
  look: {faced: {actor: CheckB, target: CheckA}}
