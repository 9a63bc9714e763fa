format: 1
name: vault
description: "Grade 2. Work out that a lever opens an iron door, and fetch what lies behind it."

world:
  blocks:
    - {place: vault, from: [-3, 0, -4], to: [3, 3, 4], block: stone_bricks}
    - {place: vault, from: [-2, 0, -3], to: [2, 2, 3], block: air}
    - {place: vault, at: [0, 0, 4], block: iron_door}
    - {place: vault, at: [1, 1, 5], block: lever, state: {face: wall, facing: south}}
  chests:
    - {place: vault, at: [0, 0, -2], items: {diamond: 1}}
places:
  vault: {from: [-12, 0, -16], to: [12, 0, -10]}
work_areas: {place: vault, from: [-2, 0, -3], to: [2, 2, 3]}

actors:
  Ada:
    goal: Take the diamond from the chest in the vault.
    script:
      - use_block: {block: lever}
      - take: {item: diamond}

limits: {steps: 12, seconds: 600}
checks:
  fetched: {has: {actor: Ada, item: diamond}}
