# Every primitive, on a server that craftlab may set up. It places one wall of three blocks by two.
format: 1
name: server_check
world:
  blocks:
    - {from: [3, 0, -1], to: [3, 1, 1], block: stone}
actors:
  CheckA:
    at: [0, 0, 0]
    inventory: {paper: 3}
    script:
      - move_to: {target: CheckB}
      - say: {target: CheckB, text: "/not a command, café"}
      - wait_for: {heard: {from: CheckB}}
        seconds: 10
      - drop_item: {item: paper}
      - wait: {ticks: 20}
      - pick_up: {item: paper}
      - give_item: {target: CheckB, item: paper, count: 2}
  CheckB:
    at: [6, 0, 0]
    script:
      - wait_for: {heard: {from: CheckA}}
      - look_at_actor: {target: CheckA}
      - reply_to: {source: CheckA, text: Heard.}
checks:
  place blocks: {block: {at: [3, 1, 0], is: stone}}
  walk: {approached: {actor: CheckA, target: CheckB, within: 1}}
  chat: {heard: {by: CheckB, from: CheckA, contains: "/not a command, café"}}
  reply: {did: {actor: CheckB, tool: reply_to, code: replied}}
  look: {faced: {actor: CheckB, target: CheckA}}
  drop: {did: {actor: CheckA, tool: drop_item}}
  pick up: {did: {actor: CheckA, tool: pick_up}}
  give: {did: {actor: CheckA, tool: give_item}}
