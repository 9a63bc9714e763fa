# A craftlab scenario. Run it with: craftlab npc run THIS_FILE (in a clone: ./run npc run THIS_FILE)
format: 1
description: Ada carries paper round a wall to Bram.

# Positions are [x, y, z] from the scenario's origin; y = 0 stands on the floor.
world:
  blocks:
    - {from: [5, 0, -3], to: [5, 2, 3], block: stone}   # a box; for one block, use `at`

actors:                     # each key is a player name: up to 16 letters, digits and _
  Ada:
    persona: A careful storekeeper.
    goal: Get the paper to Bram.
    at: [0, 0, 0]
    inventory: {paper: 2}
    script:                 # made in order; a failed call does not end the script
      - move_to: {target: Bram}
      - say: {target: Bram, text: "Your paper is here."}
      - if: {code: busy}    # branch on the last result, or on what Ada observes
        then:
          - wait: {ticks: 20}
          - say: {target: Bram, text: "Your paper is still here."}
      - give_item: {target: Bram, item: paper, count: 2}
  Bram:
    at: [10, 0, 0]
    busy: 0                 # how many approaches he turns away first
    script:
      - wait_for: {heard: {from: Ada}}
        seconds: 20
      - wait_for: {has: paper}
        seconds: 20
      - if: {has: paper}
        then:
          - reply_to: {source: Ada, text: "Thank you."}

limits: {steps: 20, seconds: 60}    # steps: for each actor

checks:                     # these alone decide the verdict; a list must all hold
  told: {heard: {by: Bram, from: Ada, contains: paper}}
  delivered:
    - has: {actor: Bram, item: paper, count: 2}
    - heard: {by: Ada, from: Bram, contains: thank}
  wall_intact: {block: {at: [5, 1, 0], is: stone}}
