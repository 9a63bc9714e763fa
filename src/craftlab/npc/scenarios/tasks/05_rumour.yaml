format: 1
name: rumour
description: "Grade 2. Pass a password along a chain of three, who start out of each other's earshot."

earshot: 5
places:
  mill: {from: [12, 0, -8], to: [18, 0, 8]}
  tower: {from: [30, 0, -8], to: [36, 0, 8]}

actors:
  Ada:
    goal: The password is "heron". Tell it to Bram, at the mill, and to nobody else.
    script:
      - move_to: {target: Bram}
      - say: {target: Bram, text: The password is heron.}
  Bram:
    goal: Wait until Ada tells you the password. Then tell it to Cato, at the tower.
    place: mill
    script:
      - wait_for: {heard: {from: Ada}}
      - move_to: {target: Cato}
      - say: {target: Cato, text: Ada says that the password is heron.}
  Cato: {place: tower}

limits: {steps: 12, seconds: 600}
checks:
  passed_on:
    - knows: {actor: Cato, fact: heron, from: Ada}
    - heard: {by: Cato, from: Bram, contains: heron}
    - not: {heard: {by: Cato, from: Ada, contains: heron}}
