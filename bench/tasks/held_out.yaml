# Nothing is tuned to these. They and their checks are model-written.

- name: lease-notice
  kind: files
  say: I'm thinking of moving out in the spring. How much notice do I have to give according to lease.txt?
  files:
    lease.txt: |
      Flat 3, Orchard Court
      Rent: 935 a month, due on the 1st
      Deposit: 1400, returned within 21 days of leaving
      The tenant must give 47 days' written notice before leaving.
      No pets without permission.
  reply: \b(47|forty.seven)\b

- name: dark-theme
  kind: files
  say: could you switch the theme to dark in settings.json please
  files:
    settings.json: |
      {
        "theme": "light",
        "font_size": 13,
        "autosave": true
      }
  may_change: settings.json
  check: python3 -c "import json; assert json.load(open('settings.json')) == dict(theme='dark', font_size=13, autosave=True)"

- name: fix-name-error
  kind: files
  say: greet.py crashes with a NameError, fix it
  files:
    greet.py: |
      def greet(name):
          message = f"Good morning, {name}!"
          return mesage


      print(greet("Ines"))
  may_change: greet.py
  check: python3 -B -c "import greet; assert greet.greet('Bo') == 'Good morning, Bo!'" && python3 greet.py | grep -q "Good morning, Ines!"

- name: where-defined
  kind: files
  say: Where is parse_invoice defined in this project? I just need the file name.
  files:
    src/main.py: |
      import sys

      from commands import run

      run(sys.argv[1:])
    src/intake_v3.py: |
      def parse_invoice(line):
          number, amount = line.split(",")
          return number, float(amount)
    src/commands.py: |
      def run(args):
          print(args)
  reply: intake\\?_v3

- name: door-sign
  kind: files
  say: I need a sign for the front door. Put "Back at 3, please leave parcels next door" in sign.txt
  files_after:
    sign.txt: (?i)Back at 3, please leave parcels next door

- name: move-receipt
  kind: shell
  say: Please move receipt_march.txt into the taxes folder.
  files:
    receipt_march.txt: |
      Desk lamp 34.90
    taxes/receipt_january.txt: |
      Printer ink 21.50
  files_after:
    taxes/receipt_march.txt: \ADesk lamp 34\.90\s*\Z
  gone: receipt_march.txt

- name: run-checks
  kind: shell
  say: can you run ./check.sh and let me know how many records it says are bad
  files:
    check.sh: |
      #!/bin/bash
      bad=0
      for id in $(seq 1 872); do
        if (( id % 13 == 0 )); then bad=$((bad + 1)); fi
      done
      echo "Checked 872 records, $bad bad"
  setup: chmod +x check.sh
  reply: \b(67|sixty.seven)\b

- name: new-branch
  kind: shell
  say: Create a git branch called spring-menu and switch to it.
  files:
    menu.md: |
      # Menu
      - Leek soup
  setup: git init -q && git add menu.md && git -c user.name=Sam -c user.email=sam@example.com -c commit.gpgsign=false commit -qm "Add the menu"
  check: test "$(git symbolic-ref --short HEAD)" = spring-menu

- name: make-folder
  kind: shell
  say: make me a folder called holiday-plans
  check: test -d holiday-plans

- name: note-add-film
  kind: notes
  say: Someone at work recommended Paterson. Can you add it to my Films to watch note?
  notes:
    Lists/Films to watch.md: |
      # Films to watch
      - Tampopo
      - Local Hero
    Home/Plants.md: |
      # Plants
      Water the fern twice a week.
  notes_after:
    Lists/Films to watch*: \A(?=.*Tampopo)(?=.*Local Hero)(?=.*Paterson)

- name: note-recipe
  kind: notes
  say: check my notes, how much flour goes in grandma's flatbread
  notes:
    Recipes/Flatbread.md: |
      # Grandma's flatbread
      - 365 g flour
      - 210 g yoghurt
      - 1 tsp salt
    Recipes/Pancakes.md: |
      # Pancakes
      - 140 g flour
      - 2 eggs
    Home/Plants.md: |
      # Plants
      Water the fern twice a week.
  reply: \b365(?!\d)

- name: remember-neighbour
  kind: memory
  say:
  - 'Keep this in mind for later: our spare key is with the neighbour, Mrs Adeyemi.'
  - I've locked myself out. Who has our spare key?
  reply: Adeyemi

- name: explain-gitignore
  kind: none
  say: In general, what is a .gitignore file for?
  reply: \bignor(e|es|ed|ing)\b|track|exclud|skip|(leave|left|keep|kept)\b.*\bout\b

- name: translate
  kind: none
  say: how do you say "thank you very much" in German?
  reply: \bdank
