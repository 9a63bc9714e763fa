format: 1
name: conversation
description: Two NPCs talk by turns. Give it --model to let a language model play both.

actors:
  Ada:
    persona: A cheerful traveller who has just reached the village.
    goal: Have a conversation with Bram. Ask him about the village, and answer whatever he says.
    at: [0, 0, 0]
    script:
      - approach_and_converse: {target: Bram, text: "Good day. What is this village known for?"}
      - converse: {target: Bram, text: "And where might I sleep tonight?"}
      - reply_to: {source: Bram, text: Thank you kindly.}
  Bram:
    persona: The village baker, who likes to talk.
    goal: Have a conversation with Ada. Tell her about the village, and answer whatever she says.
    at: [6, 0, 0]
    script:
      - wait_for: {heard: {from: Ada}}
      - reply_to: {source: Ada, text: "Bread, mostly. Mine."}
      - wait_for: {heard: {from: Ada}}
      - reply_to: {source: Ada, text: There is a loft over the mill.}

limits: {steps: 10, seconds: 900, turns: 8}

checks:
  both_heard:
    - heard: {by: Ada, from: Bram}
    - heard: {by: Bram, from: Ada}
  four_turns: {conversed: {between: [Ada, Bram], turns: 4}}
