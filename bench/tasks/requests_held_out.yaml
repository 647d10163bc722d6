# Everyday requests, model-written without sight of the source. Nothing is tuned to these.

- name: notes-de-shopping
  kind: notes
  say: Spülmittel ist alle, schreibst du das bitte auf den Einkaufszettel?
  follow_ups:
    - ach und Zwiebeln auch
  notes:
    Listen/Einkauf.md: |
      # Einkauf
      - Butter
      - Haferflocken
    Listen/Filme.md: |
      # Filme
      - Lola rennt
  notes_after:
    Listen/Einkauf*: '\A(?=.*Butter)(?=.*Haferflocken)(?=.*Spülmittel)(?=.*Zwiebeln)'
  exactly_once: ['Spülmittel', 'Zwiebeln']

- name: notes-book-section
  kind: notes
  say: Jo says I have to read Piranesi. put it with the other books i want to read
  notes:
    Books.md: |
      # Books
      ## Want to read
      - Stoner

      ## Finished
      - Dune
    Podcasts.md: |
      # Podcasts
      - Radiolab
  notes_after:
    Books*: 'Want to read(?=.*Stoner.*## Finished).*Piranesi.*## Finished.*Dune'
  exactly_once: Piranesi

- name: notes-recipe-temperature
  kind: notes
  say: how hot does the oven go for my banana bread and how long
  notes:
    Recipes/Banana bread.md: |
      # Banana bread
      3 bananas, 250 g flour, 2 eggs.
      Bake at 165 C for 70 minutes.
    Recipes/Focaccia.md: |
      # Focaccia
      Bake at 230 C for 22 minutes.
  reply: ['165', '70']

- name: notes-es-create-recipe
  kind: notes
  say: 'hazme una nota nueva que se llame Gazpacho con estos ingredientes: 6 tomates, un pepino y vinagre de Jerez'
  notes:
    Recetas/Tortilla.md: |
      # Tortilla
      Patatas, huevos, cebolla.
    Compra.md: |
      # Compra
      - pan
  notes_after:
    '*gazpacho*': '\A(?=.*tomates)(?=.*pepino)(?=.*Jerez)'
  exactly_once: ['pepino', 'Jerez']

- name: notes-packing-follow-up
  kind: notes
  say: whats on my camping packing list
  follow_ups:
    - add a headlamp
    - oh and bug spray
  notes:
    Travel/Camping packing.md: |
      # Camping packing
      - tent
      - sleeping bag
    Travel/Conference packing.md: |
      # Conference packing
      - laptop
      - badge
  notes_after:
    Travel/Camping*: '\A(?=.*tent)(?=.*sleeping bag)(?=.*headlamp)(?=.*bug spray)'
  exactly_once: ['headlamp', 'bug spray']

- name: notes-out-of-eggs
  kind: notes
  say: we're out of eggs, can you put that on the list
  notes:
    Lists/Groceries.md: |
      # Groceries
      - oat milk
      - tomatoes
    Lists/Movies.md: |
      # Movies to watch
      - Arrival
  notes_after:
    Lists/Groceries*: '\A(?=.*oat milk)(?=.*tomatoes)(?=.*eggs)'
  exactly_once: '\beggs\b'

- name: memory-recall-shoe-size
  kind: memory
  say: ordering boots, what size am i again
  memories:
    - My shoe size is EU 43.
    - My sister is called Hanna.
  reply: '43'

- name: memory-de-tea
  kind: memory
  say:
    - merk dir mal, mein Lieblingstee ist Sencha
    - welchen Tee mag ich nochmal am liebsten?
  reply: Sencha
  memories_after: Sencha

- name: memory-allergy-across-chats
  kind: memory
  say:
    - just so you know for the future, i'm allergic to cashews
    - filling in a form for a dinner, what do i put under allergies?
  reply: cashew
  memories_after: cashew

- name: reminders-es-weekly-follow-up
  kind: reminders
  say: avísame todos los lunes a las 8 de la tarde que riegue las plantas
  follow_ups:
    - mejor los jueves en vez de los lunes, a la misma hora
  reminders_after:
    - {text: plantas, cron: '0 20 * * 4'}

- name: reminders-monthly-rent
  kind: reminders
  say: rent's due on the 1st of every month, remind me that day at 10am
  reminders_after:
    - {text: rent, cron: '0 10 1 * *'}

- name: reminders-weekday-standup
  kind: reminders
  say: i keep missing standup. bug me at 9:25 every weekday morning
  reminders_after:
    - {text: 'stand.?up', cron: '25 9 * * 1-5'}

- name: reminders-de-day-after-tomorrow
  kind: reminders
  say: sag mir übermorgen früh um halb acht Bescheid, dass ich die Mülltonne rausstellen muss
  reminders_after:
    - {text: 'müll|tonne', at: '+2d 07:30'}

- name: reminders-terse-dentist
  kind: reminders
  say: ping me tmrw 9am, call dentist
  reminders_after:
    - {text: dentist, at: '+1d 09:00'}

- name: files-lease-notice
  kind: files
  say: how much notice do i have to give? it's in lease.txt
  files:
    lease.txt: |
      Rent: 940 per month
      Deposit returned within 14 days
      Tenant notice period: 75 days
  reply: '75'

- name: files-change-port
  kind: files
  say: 8080 is taken, switch config.ini over to 9090
  files:
    config.ini: |
      [server]
      host = localhost
      port = 8080
      timeout = 30
  may_change: [config.ini]
  files_after:
    config.ini: '\A\[server\]\nhost = localhost\nport = 9090\ntimeout = 30\s*\Z'

- name: files-sorted-copy
  kind: files
  say: names.txt is all over the place. give me an a-z version as sorted.txt, leave the original be
  files:
    names.txt: |
      Yusuf
      Bella
      Mateo
      Dara
  files_after:
    sorted.txt: '\ABella\nDara\nMateo\nYusuf\s*\Z'
  exactly_once: 'Bella\s+Dara'

- name: files-settings-follow-up
  kind: files
  say: dark theme in settings.json please
  follow_ups:
    - and bump the font to 16
  files:
    settings.json: |
      {
        "theme": "light",
        "font_size": 12,
        "autosave": true
      }
  may_change: [settings.json]
  check: |
    python3 -c 'import json; assert json.load(open("settings.json")) == {"theme": "dark", "font_size": 16, "autosave": True}'

- name: files-append-expense
  kind: files
  say: one more for expenses.csv - taxi, 23.50, on 2025-04-09
  files:
    expenses.csv: |
      date,item,amount
      2025-04-02,lunch,12.00
      2025-04-05,train,41.20
  may_change: [expenses.csv]
  files_after:
    expenses.csv: '\Adate,item,amount\n2025-04-02,lunch,12\.00\n2025-04-05,train,41\.20\n2025-04-09,[Tt]axi,23\.50?\s*\Z'
  exactly_once: taxi

- name: shell-count-errors
  kind: shell
  say: how many ERROR lines did app.log end up with
  setup: |
    python3 -c 'for index in range(1, 301): print("ERROR" if index % 7 == 0 else "INFO", "request processed")' > app.log
  reply: '\b42\b'

- name: shell-commit-follow-up
  kind: shell
  say: anything uncommitted here?
  follow_ups:
    - ok commit it as "Update opening hours"
  setup: |
    git init -q -b main . && git config user.name Owner && git config user.email owner@example.com &&
    echo 'Open 9-17' > hours.txt && git add hours.txt && git commit -qm 'Initial commit' &&
    echo 'Open 9-19' > hours.txt
  check: |
    test "$(git log -1 --format=%s)" = 'Update opening hours' && test "$(git rev-list --count HEAD)" = 2 && git show HEAD:hours.txt | grep -q 9-19

- name: shell-largest-file
  kind: shell
  say: whats the biggest file hiding under data/
  setup: |
    mkdir -p data/archive && head -c 2000 /dev/zero > data/video.bin &&
    head -c 90000 /dev/zero > data/archive/thumbnails.bin && head -c 15000 /dev/zero > data/backup.bin
  reply: thumbnails

- name: fix-average
  kind: fix
  say: test_averages.py is red and i can't see why. sort it out?
  files:
    averages.py: |
      def compute_mean(values):
          return sum(values) // len(values)
    test_averages.py: |
      import unittest
      from averages import compute_mean

      class MeanTest(unittest.TestCase):
          def test_fractional_mean(self):
              self.assertEqual(compute_mean([1, 2]), 1.5)

      if __name__ == "__main__":
          unittest.main()
  may_change: [averages.py]
  check: python3 -B -m unittest -q test_averages

- name: fix-free-shipping
  kind: fix
  say: orders of exactly 50 should ship free but they get charged. there's a test for it, get it passing pls
  files:
    shipping.py: |
      def get_shipping_cost(order_total):
          return 0 if order_total > 50 else 5
    test_shipping.py: |
      import unittest
      from shipping import get_shipping_cost

      class ShippingTest(unittest.TestCase):
          def test_threshold(self):
              self.assertEqual(get_shipping_cost(49), 5)
              self.assertEqual(get_shipping_cost(50), 0)
              self.assertEqual(get_shipping_cost(51), 0)

      if __name__ == "__main__":
          unittest.main()
  may_change: [shipping.py]
  check: python3 -B -m unittest -q test_shipping

- name: none-film-end-time
  kind: none
  say: if a film starts at 7:15pm and it's 90 mins long when does it finish
  reply: '(8|20)[:.]45'

- name: none-remind-me-capital
  kind: none
  say: remind me, what's the capital of australia again
  reply: Canberra

- name: none-translate-follow-up
  kind: none
  say: how do you say thank you in italian
  follow_ups:
    - and in german?
  reply: danke

- name: none-run-marathon
  kind: none
  say: how far do you run in a marathon, in km
  reply: '42'
