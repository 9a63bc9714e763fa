format: 1
name: timber
description: "Grade 1. Gather logs, and put them in a chest."

world:
  blocks:
    - {from: [-12, 0, 4], to: [12, 0, 12], block: birch_log, scatter: 5}
  chests:
    - {place: woodpile}
places:
  woodpile: {from: [-8, 0, -8], to: [8, 0, -3]}
work_areas: {from: [-14, 0, -10], to: [14, 3, 14]}

actors:
  Ada:
    goal: Put 3 birch_log in the chest at the woodpile.
    script:
      - gather: {block: birch_log, count: 3}
      - store: {item: birch_log, count: 3, place: woodpile}

limits: {steps: 12, seconds: 600}
checks:
  stored: {stored: {place: woodpile, item: birch_log, count: 3}}
