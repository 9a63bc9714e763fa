format: 1
name: guard
description: "Grade 3. Arm at night, and slay a zombie that is shut in a crypt."

world:
  time: midnight
  difficulty: normal
  blocks:
    - {place: crypt, from: [-3, 0, -3], to: [3, 3, 3], block: mossy_cobblestone}
    - {place: crypt, from: [-2, 0, -2], to: [2, 2, 2], block: air}
    - {place: crypt, at: [0, 0, 3], block: spruce_door}
  chests:
    - {place: armoury, items: {iron_sword: 1, iron_chestplate: 1}}
  mobs:
    - {mob: zombie, place: crypt}
places:
  crypt: {from: [-10, 0, -16], to: [10, 0, -12]}
  armoury: {from: [-8, 0, 3], to: [8, 0, 8]}
work_areas: {place: armoury}

actors:
  Ada:
    goal: Take the iron_sword and the iron_chestplate from the armoury, put the armour on, and slay the zombie.
    reflexes: []
    script:
      - take: {item: iron_sword, place: armoury}
      - take: {item: iron_chestplate, place: armoury}
      - equip: {item: iron_chestplate}
      - attack: {mob: zombie}

limits: {steps: 16, seconds: 600}
checks:
  slain_in_armour:
    in_order:
      - did: {actor: Ada, tool: equip, contains: chestplate}
      - did: {actor: Ada, tool: attack}
  armed: {has: {actor: Ada, item: iron_sword}}
  survived: {not: {died: {actor: Ada}}}
