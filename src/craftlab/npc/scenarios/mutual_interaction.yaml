format: 1
name: mutual_interaction
description: Two NPCs take turns, face each other, and react to a dropped paper marker.

actors:
  Ada:
    persona: A surveyor who marks her finds with paper.
    goal: Walk to Bram and talk with him. Once he has time for you, drop your paper and ask whether he sees it.
    at: [0, 0, 0]
    inventory: {paper: 1}
    script:
      - move_to: {target: Bram}
      - say: {target: Bram, text: "Bram, I have found the spring."}
      - wait_for: {heard: {from: Bram}}
      - say: {target: Bram, text: "Is now a better time?"}
      - wait_for: {heard: {from: Bram}}
      - drop_item: {item: paper}
      - say: {target: Bram, text: "Do you see my marker?"}
      - wait_for: {heard: {from: Bram}}
      - finish
  Bram:
    persona: A well digger who believes what he sees.
    goal: Face Ada and answer her. Say "I see the paper" only if paper lies on the ground.
    at: [12, 0, 0]
    busy: 1
    script:
      - wait_for: {heard: {from: Ada}}
      - look_at_actor: {target: Ada}
      - reply_to: {source: Ada, text: "One moment, my hands are full."}
      - wait_for: {heard: {from: Ada}}
      - reply_to: {source: Ada, text: "It is. Show me where."}
      - wait_for: {heard: {from: Ada}}
      - observe
      - if: {sees_item: paper}
        then:
          - reply_to: {source: Ada, text: "I see the paper. I will dig there."}
        else:
          - reply_to: {source: Ada, text: "There is no marker here."}
      - finish

limits: {steps: 16, seconds: 60}

checks:
  conversation_turn_state:
    in_order:
      - did: {actor: Ada, tool: say, code: busy}
      - did: {actor: Bram, tool: reply_to, code: busy_reply}
      - did: {actor: Ada, tool: say, code: delivered}
      - did: {actor: Bram, tool: reply_to, code: replied}
  attention_approach:
    - in_order:
        - approached: {actor: Ada, target: Bram, from: 12, within: 1}
        - heard: {by: Bram, from: Ada}
        - faced: {actor: Bram, target: Ada}
    - near: {actor: Ada, target: Bram, within: 1}
  material_handoff:
    - did: {actor: Ada, tool: drop_item, contains: paper}
    - in_order:
        - saw_item: {actor: Bram, item: paper}
        - heard: {by: Ada, from: Bram, contains: I see the paper}
