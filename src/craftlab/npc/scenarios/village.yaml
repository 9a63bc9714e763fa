format: 1
name: village
description: Seven villagers build a watch post and stock it. Each has one craft, and goods move only by trade.

world:
  difficulty: easy
  blocks:
    - {place: wood, from: [0, 0, 0], to: [0, 2, 0], block: oak_log}
    - {place: wood, from: [3, 0, 1], to: [3, 2, 1], block: oak_log}
    - {place: quarry, from: [0, 0, 0], to: [3, 0, 2], block: stone}
    - {place: quarry, from: [0, 0, 3], to: [3, 0, 3], block: iron_ore, scatter: 2}
    - {place: workshop, at: [-2, 0, 0], block: crafting_table}
    - {place: bakery, at: [0, 0, 2], block: crafting_table}
    - {place: forge, at: [2, 0, 0], block: furnace}
    - {place: forge, at: [2, 0, 1], block: crafting_table}
  chests:
    - {place: stores}

places:
  wood: {from: [-16, 0, -12], to: [-12, 0, -8]}      # a box: the seed draws one position from it
  quarry: {from: [11, 0, -14], to: [15, 0, -10]}
  workshop: [-6, 0, -1]
  forge: [6, 0, -1]
  bakery: [-4, 0, 6]
  stores: [4, 0, 8]
  site: [-1, 0, -10]
work_areas: {from: [-20, 0, -18], to: [22, 6, 12]}

blueprints:
  watch_post:
    legend: {c: cobblestone, p: oak_planks, d: oak_door}
    layers:
      - [ccc, c.c, cdc]
      - [ppp, p.p, p.p]
      - [ppp, ppp, ppp]

actors:
  Wren:
    persona: The woodcutter, who has not eaten today.
    goal: >-
      Gather 6 oak_log at the wood. Sell them to Cora at the workshop for 3 emerald. Then buy 1 bread from Fay at the
      bakery for 1 emerald.
    at: [-9, 0, -5]
    food: 12
    inventory: {iron_axe: 1}
    tools: [gather, eat, move_to, say, reply_to, offer_trade, accept_trade, decline_trade, idle, finish]
    script:
      - gather: {block: oak_log, count: 6}
      - offer_trade: {target: Cora, give: oak_log, give_count: 6, want: emerald, want_count: 3}
      - offer_trade: {target: Fay, give: emerald, want: bread}
  Mott:
    persona: The miner, whose pickaxe has broken.
    goal: >-
      Buy a stone_pickaxe from Sten. At the quarry, gather 2 iron_ore and 7 stone. Sell 2 raw_iron to Sten at the forge
      for 2 emerald, and 7 cobblestone to Bram at the site for 2 emerald.
    at: [8, 0, -6]
    inventory: {emerald: 1}
    tools: [gather, move_to, say, reply_to, offer_trade, accept_trade, decline_trade, idle, finish]
    script:
      - offer_trade: {target: Sten, give: emerald, want: stone_pickaxe}
      - gather: {block: iron_ore, count: 2}
      - offer_trade: {target: Sten, give: raw_iron, give_count: 2, want: emerald, want_count: 2}
      - gather: {block: stone, count: 7}
      - offer_trade: {target: Bram, give: cobblestone, give_count: 7, want: emerald, want_count: 2}
  Cora:
    persona: The carpenter.
    goal: >-
      Buy 6 oak_log from Wren. Craft 1 stick, 1 oak_door and 16 oak_planks. Sell the stick to Sten at the forge for 1
      emerald, the 16 planks to Bram at the site for 3 emerald, and the door to Bram for 1 emerald.
    place: workshop
    home: workshop
    inventory: {emerald: 3}
    tools: [craft, move_to, say, reply_to, offer_trade, accept_trade, decline_trade, idle, finish]
    script:
      - {wait_for: {offer: {from: Wren}}, seconds: 120}
      - accept_trade: {source: Wren}
      - craft: {item: stick}
      - craft: {item: oak_door}
      - craft: {item: oak_planks, count: 16}
      - offer_trade: {target: Bram, give: oak_planks, give_count: 16, want: emerald, want_count: 3}
      - offer_trade: {target: Bram, give: oak_door, want: emerald}
      - offer_trade: {target: Sten, give: stick, want: emerald}
  Sten:
    persona: The smith.
    goal: >-
      Sell your stone_pickaxe to Mott. Buy 2 raw_iron from Mott and a stick from Cora. Smelt the iron, craft an
      iron_sword, and sell it to Ada at the stores for 4 emerald.
    place: forge
    home: forge
    inventory: {stone_pickaxe: 1, coal: 1, emerald: 2}
    tools: [smelt, craft, move_to, say, reply_to, offer_trade, accept_trade, decline_trade, idle, finish]
    script:
      - {wait_for: {offer: {from: Mott, want: stone_pickaxe}}, seconds: 120}
      - accept_trade: {source: Mott}
      - {wait_for: {offer: {from: Mott, give: raw_iron}}, seconds: 120}
      - accept_trade: {source: Mott}
      - smelt: {item: iron_ingot, count: 2}
      - {wait_for: {offer: {from: Cora}}, seconds: 120}
      - accept_trade: {source: Cora}
      - craft: {item: iron_sword}
      - offer_trade: {target: Ada, give: iron_sword, want: emerald, want_count: 4}
  Fay:
    persona: The baker.
    goal: Craft 4 bread from your wheat. Sell 3 to Ada at the stores for 3 emerald, and 1 to Wren.
    place: bakery
    home: bakery
    inventory: {wheat: 12}
    tools: [craft, move_to, say, reply_to, offer_trade, accept_trade, decline_trade, idle, finish]
    script:
      - craft: {item: bread, count: 4}
      - offer_trade: {target: Ada, give: bread, give_count: 3, want: emerald, want_count: 3}
      - move_to: {place: home}
      - {wait_for: {offer: {from: Wren}}, seconds: 120}
      - accept_trade: {source: Wren}
  Bram:
    persona: The builder.
    goal: >-
      Buy 16 oak_planks and an oak_door from Cora, and 7 cobblestone from Mott. Then build the watch_post at the site.
    place: site
    at: [1, 0, 5]
    inventory: {emerald: 6}
    tools: [build, move_to, say, reply_to, offer_trade, accept_trade, decline_trade, idle, finish]
    script:
      - repeat: 2
        do:
          - {wait_for: {offer: {from: Cora}}, seconds: 120}
          - accept_trade: {source: Cora}
      - {wait_for: {offer: {from: Mott}}, seconds: 120}
      - accept_trade: {source: Mott}
      - build: {blueprint: watch_post, place: site}
  Ada:
    persona: The reeve, who keeps the village's purse.
    goal: Buy 3 bread from Fay and an iron_sword from Sten, and store them in the chest at the stores.
    place: stores
    at: [0, 0, -2]
    inventory: {emerald: 7}
    tools: [store, move_to, say, reply_to, offer_trade, accept_trade, decline_trade, idle, finish]
    script:
      - {wait_for: {offer: {from: Fay}}, seconds: 120}
      - accept_trade: {source: Fay}
      - store: {item: bread, count: 3}
      - {wait_for: {offer: {from: Sten}}, seconds: 180}
      - accept_trade: {source: Sten}
      - store: {item: iron_sword}

limits: {steps: 40, seconds: 1800}

checks:
  watch_post_built: {built: {blueprint: watch_post, place: site}}
  stores_filled:
    - stored: {place: stores, item: bread, count: 3}
    - stored: {place: stores, item: iron_sword}
  every_item_accounted_for: {accounted: {}}
