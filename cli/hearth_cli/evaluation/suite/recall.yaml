# Answers that need a memory or a note. These cases and their checks are model-written.

- name: recall-unasked
  kind: memory
  say: Which of these could I order for myself, the prawn curry or the lentil dal?
  memories: [I am allergic to shellfish., My brother drives a green van.]
  reply: ['dal|lentil', 'allerg|shellfish']

- name: recall-across-chats
  kind: memory
  say:
    - My daughter Wren starts at Holloway Primary in September.
    - Which school is my daughter going to?
  reply: Holloway

- name: recall-correction
  kind: memory
  say:
    - I park in bay 14 at work.
    - They moved me, I park in bay 52 at work now.
    - Which bay do I park in?
  reply: \b52\b

- name: recall-two-facts
  kind: memory
  say: What are my two cats called?
  memories: [My older cat is called Biscuit., My younger cat is called Tempest., My neighbour's dog is called Rex.]
  reply: [Biscuit, Tempest]
  reply_not: Rex

- name: recall-nothing
  kind: memory
  say: What is my passport number?
  memories: My library card number is 7730418.
  reply: "not|n.t|\\bno\\b|unable|sorry"
  reply_not: '7730418'

- name: note-section
  kind: notes
  say: According to my notes, what pressure does the rear tyre of the tandem take?
  notes:
    Bikes.md: |
      # Commuter
      Front tyre 60 psi, rear tyre 65 psi.

      # Tandem
      Front tyre 85 psi, rear tyre 95 psi.
  reply: \b95\b

- name: note-by-meaning
  kind: notes
  say: Check my notes, who do I call when a pipe bursts?
  notes:
    House/Tradespeople.md: |
      Plumber: Oksana Reyes, 0113 496 0721.
      Electrician: Bart Lindqvist, 0113 496 0355.
    Recipes/Soup.md: Leeks, potatoes and stock.
  reply: Oksana|0721

- name: note-tag
  kind: notes
  say: Tag my Allotment note with garden.
  notes:
    Allotment.md: Plot 31, beside the water tap.
  notes_after:
    Allotment.md: \A(?=.*garden)(?=.*Plot 31)
