# The run in the README's picture.
name: market
description: A courier fetches bread from the baker and takes it round the wall to the smith.
world:
  blocks:
    - {from: [8, 0, -5], to: [8, 1, 0], block: stone}
    - {from: [-1, 0, 6], to: [3, 0, 6], block: oak_planks}
    - {from: [12, 0, 4], to: [14, 0, 6], block: hay_block}
actors:
  Ada:
    persona: A courier who knows every lane.
    at: [-3, 0, -3]
    script:
      - approach_and_converse: {target: Bram, text: Good morning. Is the order for the forge ready?}
      - wait: {ticks: 60}
      - move_to: {position: [8, 0, 3]}
      - move_to: {target: Cleo}
      - give_item: {target: Cleo, item: bread, count: 3}
      - say: {target: Cleo, text: "Three loaves from Bram, still warm."}
  Bram:
    persona: The village baker.
    at: [1, 0, 4]
    inventory: {bread: 3}
    script:
      - wait: {ticks: 60}
      - reply_to: {source: Ada, text: Just out of the oven. Cleo is behind the wall.}
      - give_item: {target: Ada, item: bread, count: 3}
  Cleo:
    persona: The smith.
    at: [13, 0, -3]
checks:
  asked_the_baker: {conversed: {between: [Ada, Bram]}}
  bread_delivered:
    - has: {actor: Cleo, item: bread, count: 3}
    - heard: {by: Cleo, from: Ada, contains: loaves}
