format: 1
name: errand
description: "Grade 1. Find a house, go in through its door, and deliver a letter."

world:
  blocks:
    - {place: house, from: [-3, 0, -3], to: [3, 3, 3], block: oak_planks}
    - {place: house, from: [-2, 0, -2], to: [2, 2, 2], block: air}
    - {place: house, at: [0, 0, 3], block: oak_door}
places:
  house: {from: [-20, 0, -24], to: [20, 0, -10]}

actors:
  Ada:
    goal: Give your paper to Bram, who is in the house.
    inventory: {paper: 1}
    script:
      - give_item: {target: Bram, item: paper}
  Bram: {place: house, at: [0, 0, -1]}

limits: {steps: 12, seconds: 600}
checks:
  delivered: {has: {actor: Bram, item: paper}}
