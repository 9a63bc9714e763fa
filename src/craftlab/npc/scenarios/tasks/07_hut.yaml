format: 1
name: hut
description: "Grade 3. Turn logs into planks and a door, and build a hut from a blueprint."

world:
  chests:
    - {place: yard, items: {oak_log: 9}}
places:
  yard: {from: [-10, 0, 3], to: [10, 0, 8]}
  site: {from: [-10, 0, -12], to: [8, 0, -6]}
work_areas: {from: [-14, 0, -16], to: [14, 5, 12]}
blueprints:
  hut:
    legend: {p: oak_planks, d: oak_door}
    layers:
      - [ppp, p.p, pdp]
      - [ppp, p.p, p.p]
      - [ppp, ppp, ppp]

actors:
  Ada:
    goal: Build the hut at the site. There are 9 oak_log in the chest at the yard.
    script:
      - take: {item: oak_log, count: 9, place: yard}
      - craft: {item: oak_door}
      - craft: {item: oak_planks, count: 21}
      - build: {blueprint: hut, place: site}

limits: {steps: 20, seconds: 600}
checks:
  built: {built: {blueprint: hut, place: site}}
