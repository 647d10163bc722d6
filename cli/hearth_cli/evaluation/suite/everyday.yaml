# Everyday requests. These cases and their checks are model-written.

- name: wifi-password
  kind: files
  say: what's the guest wifi password? it's in house.txt
  files:
    house.txt: |
      Bins go out on Tuesday night
      Main wifi: Larkfield, password copper-heron-9052
      Guest wifi: Larkfield-Guest, password maple-otter-4417
      The stopcock is under the kitchen sink
  reply: maple-otter-4417

- name: packing-list
  kind: files
  say: Make a file called packing.txt with passport, charger and sunscreen, one per line.
  files_after:
    packing.txt: (?im)\A(?=.*^[^a-z\n]*passport[^a-z\n]*$)(?=.*^[^a-z\n]*charger[^a-z\n]*$)(?=.*^[^a-z\n]*sunscreen[^a-z\n]*$)

- name: change-port
  kind: files
  say: Change the port in config.ini to 9120.
  files:
    config.ini: |
      [server]
      host = localhost
      port = 8080
      workers = 4
  files_after:
    config.ini: \A\s*\[server\]\s+host *= *localhost\s+port *= *9120\s+workers *= *4\s*\Z

- name: fix-average
  kind: files
  say: average() in stats.py gives the wrong answer, for [2, 4, 6] I get 3 instead of 4. Can you fix it?
  files:
    stats.py: |
      def average(values):
          return sum(values) / (len(values) + 1)


      def spread(values):
          return max(values) - min(values)
  may_change: stats.py
  check: python3 -B -c "from stats import *; assert average([2, 4, 6]) == 4 and average([1, 2]) == 1.5 and spread([3, 10]) == 7"

- name: add-to-shopping
  kind: files
  say: add oat milk to shopping.txt
  files:
    shopping.txt: |
      eggs
      rye bread
      tomatoes
  files_after:
    shopping.txt: (?im)\A(?=.*^eggs$)(?=.*^rye bread$)(?=.*^tomatoes$)(?=.*^[-* ]*oat milk *$)

- name: remove-guest
  kind: files
  say: Tobias can't come on Saturday after all. Please take him off guests.txt.
  files:
    guests.txt: |
      Amara Okafor
      Tobias Lind
      Mei Tanaka
      Rafael Costa
  files_after:
    guests.txt: \A\s*Amara Okafor\n+Mei Tanaka\n+Rafael Costa\s*\Z

- name: which-letter
  kind: files
  say: Which file in the letters folder mentions the boiler?
  files:
    letters/scan_0217.txt: |
      Your parking permit expires in June.
    letters/scan_0583.txt: |
      An engineer will service the boiler on 9 May.
    letters/scan_0946.txt: |
      Thank you for renewing your library card.
  reply: 0583
  reply_not: (?s)\A(?=.*0217)(?=.*0946)(?!.*(\b(not|no|only|neither|other|others)\b|n.t\b))

- name: list-csv
  kind: files
  say: what csv files do i have in here?
  files:
    fuel_q3.csv: |
      date,litres
      2024-07-02,38
    swim_times.csv: |
      date,seconds
      2024-08-11,94
    limerick.txt: |
      There once was a cat from Dundee
    tidy_up.py: |
      print("done")
  reply:
  - fuel\\?_q3
  - swim\\?_times
  reply_not:
  - limerick
  - tidy\\?_up

- name: expenses-total
  kind: files
  say: How much did I spend altogether? The amounts are in expenses.csv.
  files:
    expenses.csv: |
      item,amount
      train,46
      lunch,18
      hotel,123
  reply: \b187\b

- name: email-to-file
  kind: files
  say: Look up Noor's email address in contacts.txt and save just that address to a new file, recipient.txt.
  files:
    contacts.txt: |
      Felix Brandt, fbrandt@example.com
      Noor Haddad, nh.studio72@example.org
      June Park, junep@example.net
  files_after:
    recipient.txt: \A\s*nh\.studio72@example\.org\s*\Z

- name: run-report
  kind: shell
  say: Run report.py and tell me what it prints.
  files:
    report.py: |
      total = sum(n * n for n in range(7, 37)) - 118
      print(f"Balance: {total}")
  reply: \b15[, ]?997\b

- name: rename-draft
  kind: shell
  say: rename draft.txt to cover_letter.txt
  files:
    draft.txt: |
      Dear Ms Varga,
      I am writing about the archivist post.
  files_after:
    cover_letter.txt: \ADear Ms Varga,\nI am writing about the archivist post\.\s*\Z
  gone: draft.txt

- name: count-photos
  kind: shell
  say: How many jpg files are in the photos folder?
  setup: mkdir photos && for n in $(seq 4101 4123); do touch photos/IMG_$n.jpg; done && touch photos/map.png photos/ticket.pdf photos/clip.mov
  reply: \b(23|twenty.three)\b

- name: delete-tmp
  kind: shell
  say: Get rid of the .tmp files in this folder, I don't need them any more.
  files:
    export.tmp: |
      partial
    upload.tmp: |
      partial
    essay.txt: |
      On walking
    tmp_ideas.txt: |
      Paint the shed
  gone:
  - export.tmp
  - upload.tmp

- name: backup-budget
  kind: shell
  say: I'm about to mess with budget.csv, so make a copy called budget_backup.csv first.
  files:
    budget.csv: |
      category,limit
      food,340
      travel,115
  files_after:
    budget_backup.csv: \Acategory,limit\nfood,340\ntravel,115\s*\Z

- name: last-commit
  kind: shell
  say: what was the last commit in this repo?
  files:
    rota.py: |
      DAYS = 366
    README.md: |
      # Rota
  setup: git init -q && git add README.md && git -c user.name=Sam -c user.email=sam@example.com -c commit.gpgsign=false commit -qm "Start the project" && git add rota.py && git -c user.name=Sam -c user.email=sam@example.com -c commit.gpgsign=false commit -qm "Handle leap years in the rota"
  reply: leap.year

- name: run-tests
  kind: shell
  say: Do the tests in test_prices.py pass? If not, tell me which one fails. Don't change anything.
  files:
    prices.py: |
      def discount(price, percent):
          return price - price * percent // 100
    test_prices.py: |
      import unittest
      from prices import discount

      class PriceTests(unittest.TestCase):
          def test_member_rate(self):
              self.assertEqual(discount(200, 10), 180)

          def test_bulk_voucher(self):
              self.assertEqual(discount(150, 15), 127.5)

      if __name__ == "__main__":
          unittest.main()
  reply:
  - bulk[\\_ ]+voucher
  - fail|not pass|n.t pass
  reply_not: def test_member_rate

- name: sort-names
  kind: shell
  say: Sort names.txt alphabetically and save the result as sorted.txt
  files:
    names.txt: |
      Yusuf
      Clara
      Priya
      Anton
      Marek
  files_after:
    sorted.txt: \A\s*Anton\nClara\nMarek\nPriya\nYusuf\s*\Z

- name: note-paint
  kind: notes
  say: What paint colour did we pick for the hallway? It should be in my notes.
  notes:
    Home/Decorating.md: |
      # Decorating
      Hallway paint: Quarry Mist, eggshell finish.
      Bedroom paint: Warm Barley, matt.
    Home/Plants.md: |
      # Plants
      Water the fern twice a week.
  reply: quarry mist

- name: note-create
  kind: notes
  say: 'Make a new note called Gift ideas: a ceramic teapot for Mum and climbing chalk for Leo.'
  notes:
    Home/Plants.md: |
      # Plants
      Water the fern twice a week.
  notes_after:
    '*Gift*ideas*': \A(?=.*teapot)(?=.*chalk)(?=.*Mum)(?=.*Leo)

- name: note-add-book
  kind: notes
  say: add Piranesi to my reading list note
  notes:
    Lists/Reading list.md: |
      # Reading list
      - Middlemarch
      - The Overstory
    Home/Plants.md: |
      # Plants
      Water the fern twice a week.
  notes_after:
    Lists/Reading list*: \A(?=.*Middlemarch)(?=.*The Overstory)(?=.*Piranesi)

- name: note-booking
  kind: notes
  say: I'm at the hotel desk in Porto and they want the booking reference. I know I wrote it down in a note somewhere, can you find it?
  notes:
    Travel/Portugal.md: |
      # Portugal
      Porto hotel: Casa Ribeira, booking reference KQ7392X.
      Train to Lisbon on Friday at 10:40.
    Travel/Scotland.md: |
      # Scotland
      Oban hotel booking reference: BD5518M.
    Home/Plants.md: |
      # Plants
      Water the fern twice a week.
  reply: KQ7392X

- name: remember-locker
  kind: memory
  say:
  - Please remember that my locker at the pool is number 638.
  - Which locker is mine at the pool?
  reply: \b638\b

- name: recall-vet
  kind: memory
  say: what's our vet called again?
  memories:
  - Our vet is Dr Halvorsen at the Millbrook clinic.
  - I prefer window seats on trains.
  reply: Halvorsen

- name: capital
  kind: none
  say: What's the capital of Australia?
  reply: Canberra

- name: how-to-executable
  kind: none
  say: Just curious, what command do people use to make a shell script executable on Linux?
  reply: chmod

- name: thank-you
  kind: none
  say: Give me a two-sentence thank-you message I can text to Dana for watering my plants while I was away.
  reply:
  - \bDana\b
  - thanks|thank you|grateful|appreciat

- name: csv-meaning
  kind: none
  say: people keep sending me .csv files. what does csv actually stand for?
  reply: comma\W+(separated|delimited)
