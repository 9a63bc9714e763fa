format: 1
name: barter
description: "Grade 3. Trade twice to get a compass from someone who does not want what you have."

places:
  farm: {from: [-14, 0, -8], to: [-6, 0, 8]}
  harbour: {from: [6, 0, -8], to: [14, 0, 8]}

actors:
  Ada:
    goal: >-
      Get a compass. Bram, at the farm, has wheat and wants an apple. Cato, at the harbour, has a compass and wants
      3 wheat.
    inventory: {apple: 1}
    script:
      - offer_trade: {target: Bram, give: apple, want: wheat, want_count: 3}
      - offer_trade: {target: Cato, give: wheat, give_count: 3, want: compass}
  Bram:
    place: farm
    inventory: {wheat: 3}
    script:
      - repeat: 10
        until: {has: apple}
        do:
          - {wait_for: {offer: {from: Ada}}, seconds: 20, else: finish}
          - if: {offer: {give: apple}}
            then: {accept_trade: {source: Ada}}
            else: {decline_trade: {source: Ada}}
  Cato:
    place: harbour
    inventory: {compass: 1}
    script:
      - repeat: 10
        until: {has: wheat}
        do:
          - {wait_for: {offer: {from: Ada}}, seconds: 40, else: finish}
          - if: {offer: {give: {item: wheat, count: 3}}}
            then: {accept_trade: {source: Ada}}
            else: {decline_trade: {source: Ada}}

limits: {steps: 20, seconds: 600}
checks:
  bought:
    - has: {actor: Ada, item: compass}
    - traded: {between: [Ada, Cato]}
  every_item_accounted_for: {accounted: {}}
