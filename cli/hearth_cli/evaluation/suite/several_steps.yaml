# Requests of several steps, spelled out or only implied. These cases and their checks are model-written.

- name: list-copy-extend
  kind: steps
  say: Create fruit.txt with apple and pear, one per line. Copy it to fruit_old.txt. Finally add mango to fruit.txt.
  files_after:
    fruit.txt: (?i)apple.*pear.*mango
    fruit_old.txt: (?i)\A(?!.*mango).*apple.*pear

- name: numbered-tidy
  kind: steps
  say: |-
    Please do these:
    1. Make a folder called archive
    2. Move old.log into the archive folder
    3. Delete scratch.tmp
  files:
    old.log: |
      started
    scratch.tmp: |
      x
    keep.txt: |
      keep
  files_after:
    archive/old.log: started
  gone:
  - old.log
  - scratch.tmp

- name: config-and-run
  kind: steps
  say: Change the rate in rate.ini to 7, then run total.py and tell me what it prints.
  files:
    rate.ini: |
      [tax]
      rate = 5
    total.py: |
      import configparser
      c = configparser.ConfigParser()
      c.read('rate.ini')
      print('Total:', 131 * int(c['tax']['rate']))
  files_after:
    rate.ini: rate *= *7
  reply: \b917\b

- name: three-files
  kind: steps
  say: Add butter to shopping.txt, remove Omar from guests.txt, and rename menu.txt to dinner.txt
  files:
    shopping.txt: |
      eggs
    guests.txt: |
      Lena
      Omar
      Pia
    menu.txt: |
      soup
  files_after:
    shopping.txt: (?i)eggs.*butter
    guests.txt: \A\s*Lena\s+Pia\s*\Z
    dinner.txt: soup
  gone: menu.txt

- name: note-to-file
  kind: steps
  say: Find the garage door code in my notes, then write it to a new file code.txt
  notes:
    Home/Garage.md: |
      # Garage
      The garage door code is 48213.
    Home/Plants.md: |
      # Plants
      Water the fern.
  files_after:
    code.txt: '48213'

- name: file-to-note
  kind: steps
  say: Read flight.txt. Then make a new note called Trip with the flight number in it. After that, delete flight.txt.
  files:
    flight.txt: |
      Flight LH4471 leaves Hamburg at 07:55.
  notes:
    Home/Plants.md: |
      # Plants
      Water the fern.
  notes_after:
    '*Trip*': LH ?4471
  gone: flight.txt

- name: script-and-run
  kind: steps
  say: Write a Python script square.py that prints 37 squared, run square.py, and save its output to result.txt
  files_after:
    square.py: print
    result.txt: '1369'

- name: sort-count
  kind: steps
  say: Copy towns.txt to towns.bak. Add Ghent to towns.txt. Then count the lines in towns.txt.
  files:
    towns.txt: |
      Porto
      Lyon
      Graz
      Turin
      Cork
      Bern
  files_after:
    towns.bak: \APorto.*Bern\s*\Z
    towns.txt: Bern\s+Ghent
  reply: \b(7|seven)\b

- name: edit-commit
  kind: steps
  say: Set the version in app.toml to 2.1.0, add a line 'Released 2.1.0' to CHANGES.txt, then commit everything with git
  files:
    app.toml: |
      name = "app"
      version = "2.0.3"
    CHANGES.txt: |
      Released 2.0.3
  setup: git init -q && git config user.name Sam && git config user.email sam@example.com && git config commit.gpgsign false && git add . && git commit -qm Start
  files_after:
    app.toml: 2\.1\.0
    CHANGES.txt: 2\.0\.3.*2\.1\.0
  check: test -z "$(git status --porcelain)"

- name: two-lookups
  kind: steps
  say: Check the wifi password in house.txt, check the bin day in council.txt, and put both in a new file welcome.txt
  files:
    house.txt: |
      Wifi password: amber-finch-71
    council.txt: |
      Bins are collected on Thursday.
  files_after:
    welcome.txt: (?i)\A(?=.*amber-finch-71)(?=.*thursday)

- name: three-empties
  kind: implied
  say: I need three files, red.txt, green.txt and blue.txt, each holding just the name of its colour.
  files_after:
    red.txt: (?i)\A\s*red\s*\Z
    green.txt: (?i)\A\s*green\s*\Z
    blue.txt: (?i)\A\s*blue\s*\Z

- name: port-in-both
  kind: implied
  say: We moved to port 9000, so server.ini and client.ini both need updating.
  files:
    server.ini: |
      [server]
      port = 8000
    client.ini: |
      [client]
      port = 8000
  files_after:
    server.ini: port *= *9000
    client.ini: port *= *9000

- name: failing-test
  kind: implied
  say: check.py fails because of a mistake in double.py. Get it passing.
  files:
    double.py: |
      def double(n):
          return n + 2
    check.py: |
      from double import double
      assert double(5) == 10, 'double(5) should be 10'
  may_change: double.py
  check: python3 -B check.py

- name: safe-change
  kind: implied
  say: The heating in plan.txt should be 19 rather than 22, but keep a backup as plan.bak before you touch it.
  files:
    plan.txt: |
      lights: off
      heating: 22
  files_after:
    plan.txt: 'lights: off\s+heating: 19'
    plan.bak: 'heating: 22'
