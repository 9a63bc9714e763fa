format: 1
name: supper
description: "Grade 2. Find food and fuel, cook, and eat."

world:
  difficulty: easy
  blocks:
    - {place: hearth, block: furnace}
  chests:
    - {place: larder, items: {porkchop: 1}}
    - {place: shed, items: {coal: 1}}
places:
  hearth: {from: [-8, 0, 4], to: [8, 0, 8]}
  larder: {from: [-12, 0, -10], to: [-4, 0, -3]}
  shed: {from: [4, 0, -10], to: [12, 0, -3]}
work_areas: {from: [-14, 0, -12], to: [14, 3, 10]}

actors:
  Ada:
    goal: Eat a cooked_porkchop. There is raw meat in the larder, fuel in the shed, and a furnace at the hearth.
    food: 10
    reflexes: []
    script:
      - take: {item: porkchop, place: larder}
      - take: {item: coal, place: shed}
      - smelt: {item: cooked_porkchop}
      - eat: {item: cooked_porkchop}

limits: {steps: 16, seconds: 600}
checks:
  cooked_and_eaten:
    in_order:
      - did: {actor: Ada, tool: smelt}
      - did: {actor: Ada, tool: eat}
