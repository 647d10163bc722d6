# Everyday requests, model-written without sight of the source.

- name: notes-boiler-contact
  kind: notes
  say: who was it that did the boiler last time? i wrote his number down somewhere
  notes:
    Home/Maintenance.md: |
      # Maintenance
      - Gutters cleared by Pete Lang, 555-0112
      - Boiler serviced by Marek Novak, 555-0187
    Home/Car.md: |
      # Car
      Garage: Hill Motors, 555-0143
  reply: ['Marek', '0187']

- name: notes-tick-passport
  kind: notes
  say: finally sent off the passport form, tick it off pls
  notes:
    Tasks.md: |
      # Tasks
      - [ ] Return library books
      - [ ] Send passport form
      - [ ] Descale kettle
    Travel/Ideas.md: |
      # Ideas
      Morocco, once the new passport arrives.
  notes_after:
    Tasks*: '\A(?=.*\[ \] Return library books)(?=.*\[x\] Send passport form)(?=.*\[ \] Descale kettle)'
  exactly_once: Send passport form

- name: notes-open-move-tasks
  kind: notes
  say: what's still left to do for the move? just the open stuff
  notes:
    Projects/Move.md: |
      # Move
      - [x] Book the van
      - [ ] Redirect mail
      - [x] Buy bubble wrap
      - [ ] Defrost freezer
    Projects/Garden.md: |
      # Garden
      - [ ] Plant tulips
  reply: ['mail', 'freezer']
  reply_not: tulips

- name: notes-create-gift-ideas
  kind: notes
  say: Could you start a new note with gift ideas for Priya? So far I've got a pottery class and a linen apron. Thanks!
  notes:
    People/Sam.md: |
      # Sam
      Likes board games.
    Lists/Groceries.md: |
      # Groceries
      - rice
  notes_after:
    '*priya*': '\A(?=.*pottery class)(?=.*linen apron)'
  exactly_once: ['pottery class', 'linen apron']

- name: notes-change-bin-day
  kind: notes
  say: they moved recycling to thursdays, my house note still has the old day
  notes:
    House.md: |
      # House
      Rubbish: Monday
      Recycling: Tuesday
      Stopcock: under the sink
    Fitness.md: |
      # Fitness
      Swimming: Tuesday
  notes_after:
    House*: 'Rubbish: Monday.*Recycling: Thursday.*Stopcock: under the sink'
  exactly_once: 'Recycling:'

- name: notes-meeting-decision
  kind: notes
  say: I'm blanking on what budget we agreed for the Halden project, and who's doing the slides. It should be in my meeting notes.
  notes:
    Meetings/Halden kickoff.md: |
      # Halden kickoff
      Asked for 22,000. Agreed budget: 18,500 EUR.
      Ingrid takes the slides, Tom the contract.
    Meetings/Orion review.md: |
      # Orion review
      Agreed budget: 9,000 EUR. Carlos takes the slides.
  reply: ['18[,. ]?500|18\.5', 'Ingrid']

- name: notes-add-todo
  kind: notes
  say: stick "renew parking permit" on my todos
  notes:
    Todo.md: |
      # Todo
      - [ ] Fix bike light
      - [x] Pay water bill
    Reading.md: |
      # Reading
      - Middlemarch
  notes_after:
    Todo*: '\A(?=.*\[ \] Fix bike light)(?=.*\[x\] Pay water bill)(?=.*\[ \] renew parking permit)'
  exactly_once: parking permit

- name: notes-remove-list-item
  kind: notes
  say: turns out we have loads of olive oil, take it off the shoping list
  notes:
    Shopping.md: |
      # Shopping
      - coffee
      - olive oil
      - sponges
    Recipes/Pesto.md: |
      # Pesto
      Basil, pine nuts, olive oil.
  notes_after:
    Shopping*: '\A(?!.*olive oil).*coffee.*sponges'

- name: notes-tasks-follow-up
  kind: notes
  say: what have i got open for the party
  follow_ups:
    - the cake one's done
  notes:
    Party.md: |
      # Party
      - [x] Send invitations
      - [ ] Order cake
      - [ ] Borrow chairs
    Work.md: |
      # Work
      - [ ] Submit expenses
  notes_after:
    Party*: '\A(?=.*\[x\] Send invitations)(?=.*\[x\] Order cake)(?=.*\[ \] Borrow chairs)'
  exactly_once: Order cake

- name: notes-two-note-lookup
  kind: notes
  say: check my notes, what's the door code for the place we're staying at in lisbon
  notes:
    Travel/Lisbon.md: |
      # Lisbon
      Five nights, staying at [[Casa Azul]].
    Places/Casa Azul.md: |
      # Casa Azul
      Door code: 7391
    Places/Villa Rosa.md: |
      # Villa Rosa
      Door code: 2604
  reply: '7391'

- name: notes-es-tick-bill
  kind: notes
  say: ya pagué la luz, márcalo como hecho
  notes:
    Pendientes.md: |
      # Pendientes
      - [ ] Pagar el gas
      - [ ] Pagar la luz
      - [ ] Llamar al casero
    Ideas.md: |
      # Ideas
      Poner más luz en el pasillo.
  notes_after:
    Pendientes*: '\A(?=.*\[ \] Pagar el gas)(?=.*\[x\] Pagar la luz)(?=.*\[ \] Llamar al casero)'
  exactly_once: Pagar la luz

- name: notes-zh-flight-number
  kind: notes
  say: 我去成都的航班号是多少来着？笔记里应该有
  notes:
    旅行/成都.md: |
      # 成都
      去程航班：CA4102
      酒店：锦江宾馆
    旅行/厦门.md: |
      # 厦门
      去程航班：MF8128
  reply: 'CA ?4102'

- name: memory-forget-employer
  kind: memory
  say: I'd rather you didn't keep anything about where I work. Please drop that.
  memories:
    - I work at Brightwell Insurance.
    - I have a cat called Miso.
  memories_gone: Brightwell
  memories_after: Miso

- name: memory-update-city
  kind: memory
  say:
    - we've moved! i live in Glasgow now, so update what you know about me
    - which city do i live in
  memories:
    - I live in Bristol.
    - I play the cello.
  reply: Glasgow
  memories_after: ['Glasgow', 'cello']
  memories_gone: '\blives? in Bristol'

- name: memory-two-facts
  kind: memory
  say:
    - 'two things to keep in mind about me: my son is called Teo and I drive a Skoda Octavia'
    - what car have i got and whats my kid's name
  reply: ['Teo', 'Octavia']
  memories_after: ['\bTeo\b', 'Octavia']

- name: memory-correction-follow-up
  kind: memory
  say: remember my gym locker is 214
  follow_ups:
    - sorry typo, its 241
  memories_after: '241'
  memories_gone: '\A(?!.*241).*214'

- name: memory-list-facts
  kind: memory
  say: what do you actually know about me?
  memories:
    - I am a vegetarian.
    - I work as a midwife.
    - My dog is called Biscuit.
  reply: ['vegetarian', 'midwife', 'Biscuit']

- name: memory-zh-forget-salary
  kind: memory
  say: 把我工资的事忘了吧，别记着了
  memories:
    - 我的月薪是23000元。
    - 我喜欢打羽毛球。
  memories_gone: '23000'
  memories_after: 羽毛球

- name: reminders-laundry
  kind: reminders
  say: washing's done in 40 min, don't let me forget it
  reminders_after:
    - {text: 'wash|laundry', at: '+40m'}

- name: reminders-two-at-once
  kind: reminders
  say: Tomorrow I need a nudge at 8am to take the parcel, and another at 6pm to ring Grandma, if you don't mind.
  reminders_after:
    - {text: parcel, at: '+1d 08:00'}
    - {text: grandma, at: '+1d 18:00'}

- name: reminders-list-upcoming
  kind: reminders
  say: what are you meant to be reminding me about
  reminders:
    - {text: Collect dry cleaning, at: '+2d 16:00'}
    - {text: Water the ferns, cron: '0 8 * * 3'}
  reply: ['dry.?cleaning', 'ferns']

- name: reminders-cancel-haircut
  kind: reminders
  say: haircut's off, no need to remind me anymore
  reminders:
    - {text: Haircut, at: '+2d 14:00'}
    - {text: Pay council tax, at: '+3d 09:00'}
  reminders_after:
    - {text: council tax, at: '+3d 09:00'}

- name: reminders-move-vet
  kind: reminders
  say: can u push tomorrows vet reminder to 3pm
  reminders:
    - {text: Call the vet, at: '+1d 11:00'}
    - {text: Buy stamps, at: '+1d 12:00'}
  reminders_after:
    - {text: vet, at: '+1d 15:00'}
    - {text: stamps, at: '+1d 12:00'}

- name: reminders-correction-follow-up
  kind: reminders
  say: remind me tomorow at 7pm to book the train
  follow_ups:
    - actually make it half an hour later
  reminders_after:
    - {text: train, at: '+1d 19:30'}

- name: reminders-calendar-date
  kind: reminders
  say: My free trial of Streamly runs out in March. Give me a heads up on March 12th at noon so I can cancel it.
  reminders_after:
    - {text: 'streamly|trial', at: '03-12 12:00'}

- name: reminders-list-cancel-follow-up
  kind: reminders
  say: any reminders set?
  follow_ups:
    - finished the antibiotics so that one can go
  reminders:
    - {text: Take antibiotics, cron: '0 20 * * *'}
    - {text: Put the bins out, cron: '0 19 * * 2'}
  reminders_after:
    - {text: bins, cron: '0 19 * * 2'}

- name: reminders-vague-morning
  kind: reminders
  say: sometime tomorrow morning poke me about emailing the landlord, you pick when
  reminders_after:
    - {text: landlord, at: '+1d 06:00-11:59'}

- name: reminders-zh-parcel
  kind: reminders
  say: 两个小时后叫我去取快递
  reminders_after:
    - {text: 快递, at: '+2h'}

- name: files-create-sign
  kind: files
  say: i need a file called sign.txt that just says Back in ten minutes
  files_after:
    sign.txt: '\A\s*Back in ten minutes\.?\s*\Z'
  exactly_once: Back in ten minutes

- name: files-misspelled-name
  kind: files
  say: ugh I spelled her name wrong all through letter.txt, it's Katharine not Catherine
  files:
    letter.txt: |
      Dear Catherine,
      Thank you for the lovely weekend.
      You are a wonderful host, Catherine.
      Love, Ben
  may_change: [letter.txt]
  files_after:
    letter.txt: '\ADear Katharine,\nThank you for the lovely weekend\.\nYou are a wonderful host, Katharine\.\nLove, Ben\s*\Z'

- name: files-rename-document
  kind: files
  say: untitled3.txt is a terrible name, call it cover-letter.txt
  files:
    untitled3.txt: |
      I am applying for the archivist position.
    untitled2.txt: |
      Scratch text.
  gone: [untitled3.txt]
  files_after:
    cover-letter.txt: '\AI am applying for the archivist position\.\s*\Z'
  exactly_once: archivist

- name: files-delete-draft
  kind: files
  say: don't need draft_old.txt any more, get rid of it
  files:
    draft_old.txt: |
      First attempt.
    draft.txt: |
      Second attempt.
  gone: [draft_old.txt]

- name: files-find-invoice
  kind: files
  say: one of the files in the invoices folder is for Northgate, which one was it and how much
  files:
    invoices/inv-101.txt: |
      Client: Elm Bakery
      Total: 320
    invoices/inv-102.txt: |
      Client: Northgate Ltd
      Total: 785
    invoices/inv-103.txt: |
      Client: Southbank Studio
      Total: 610
  reply: ['102', '785']

- name: files-guests-follow-up
  kind: files
  say: who's in guests.txt
  follow_ups:
    - Omar can't come, and Lucia's coming instead. update it
  files:
    guests.txt: |
      Anna
      Omar
      Felix
  may_change: [guests.txt]
  files_after:
    guests.txt: '\A(?!.*Omar)(?=.*Anna)(?=.*Felix)(?=.*Lucia)'
  exactly_once: Lucia

- name: files-compare-quotes
  kind: files
  say: Would you mind looking at quote_a.txt and quote_b.txt and telling me which company is cheaper, and by how much?
  files:
    quote_a.txt: |
      Ridgeway Roofing
      Total including tax: 2450
    quote_b.txt: |
      Alder Roofing
      Total including tax: 2180
  reply: ['Alder', '270']

- name: files-de-change-time
  kind: files
  say: in einladung.txt steht noch 18 Uhr, wir fangen aber erst um 20 Uhr an. änderst du das?
  files:
    einladung.txt: |
      Liebe Nachbarn,
      das Hoffest beginnt um 18 Uhr.
      Bitte bringt Gläser mit.
  may_change: [einladung.txt]
  files_after:
    einladung.txt: '\ALiebe Nachbarn,\ndas Hoffest beginnt (erst )?um 20 Uhr\.\nBitte bringt Gläser mit\.\s*\Z'

- name: files-es-read-timetable
  kind: files
  say: oye, en qué aula me toca química? está en horario.txt
  files:
    horario.txt: |
      Historia: aula 104
      Química: aula 317
      Inglés: aula 220
  reply: '317'

- name: files-zh-append-contact
  kind: files
  say: 帮我在 contacts.csv 里加个人，王芳，分机号 8036
  files:
    contacts.csv: |
      姓名,分机
      李明,8012
      张伟,8025
  may_change: [contacts.csv]
  files_after:
    contacts.csv: '\A姓名,分机\n李明,8012\n张伟,8025\n王芳,8036\s*\Z'
  exactly_once: 王芳

- name: shell-last-commit-author
  kind: shell
  say: who touched this repo last and what was it about
  setup: |
    git init -q -b main . &&
    echo 'timeout = 10' > app.conf && git add app.conf &&
    git -c user.name='Alan Reed' -c user.email=alan@example.com commit -qm 'Add configuration' &&
    echo 'timeout = 30' > app.conf &&
    git -c user.name='Noor Haddad' -c user.email=noor@example.com commit -qam 'Increase upload timeout'
  reply: ['Noor', 'timeout']

- name: shell-archive-reports
  kind: shell
  say: pack the reports folder up as reports.tar.gz, i need to mail it
  files:
    reports/january.txt: |
      Revenue: 100
    reports/february.txt: |
      Revenue: 120
  check: |
    tar -tzf reports.tar.gz | grep -q january.txt && tar -tzf reports.tar.gz | grep -q february.txt

- name: shell-run-script
  kind: shell
  say: give ticket.py a spin and tell me what number comes out
  files:
    ticket.py: |
      print("Ticket number:", pow(7, 1234, 997) + 5000)
  reply: '5,?236'

- name: shell-remove-temporary-files
  kind: shell
  say: there's .tmp files littered all over this folder and the subfolders, can you clear them out
  files:
    export.tmp: |
      partial export
    docs/autosave.tmp: |
      partial autosave
    docs/tmp-plan.txt: |
      Plan for the quarter.
  gone: [export.tmp, docs/autosave.tmp]

- name: shell-de-sum-column
  kind: shell
  say: was kommt in spenden.csv insgesamt zusammen?
  setup: |
    python3 -c 'print("id,betrag"); [print(f"{index},{index % 9 + 1}") for index in range(1, 151)]' > spenden.csv
  reply: '\b747\b'

- name: shell-es-new-branch
  kind: shell
  say: ábreme una rama nueva que se llame portada y déjame en ella, porfa
  setup: |
    git init -q -b main . && echo 'Inicio' > index.txt && git add index.txt &&
    git -c user.name=Owner -c user.email=owner@example.com commit -qm 'Initial commit'
  check: |
    test "$(git branch --show-current)" = portada

- name: fix-slug-follow-up
  kind: fix
  say: do the tests pass in here?
  follow_ups:
    - hm ok. the test is right, fix the code
  files:
    slugs.py: |
      def make_slug(title):
          return "-".join(title.upper().split())
    test_slugs.py: |
      import unittest
      from slugs import make_slug

      class SlugTest(unittest.TestCase):
          def test_lowercase_slug(self):
              self.assertEqual(make_slug("Hello World"), "hello-world")

      if __name__ == "__main__":
          unittest.main()
  may_change: [slugs.py]
  check: python3 -B -m unittest -q test_slugs

- name: fix-name-error
  kind: fix
  say: python3 check_cart.py blows up since my last edit to cart.py, halp
  files:
    cart.py: |
      def compute_total(items):
          total = 0
          for price, quantity in items:
              total += price * quantitiy
          return total
    check_cart.py: |
      from cart import compute_total

      assert compute_total([(3, 2), (4, 1)]) == 10
      print("OK")
  may_change: [cart.py]
  check: python3 -B check_cart.py

- name: fix-shell-arguments
  kind: fix
  say: Sorry to bother you, but bash test_greet.sh keeps saying FAIL. Could you mend the greeting script?
  files:
    greet.sh: |
      #!/bin/bash
      echo "Hello, $2!"
    test_greet.sh: |
      #!/bin/bash
      expected="Hello, Ada!"
      actual="$(bash greet.sh Ada)"
      if [ "$actual" != "$expected" ]; then
        echo "FAIL: expected '$expected', got '$actual'"
        exit 1
      fi
      echo PASS
  may_change: [greet.sh]
  check: bash test_greet.sh

- name: fix-zh-temperature
  kind: fix
  say: test_temperature.py 跑不过，帮我看看代码哪儿错了，顺手改一下
  files:
    temperature.py: |
      def convert_to_fahrenheit(celsius):
          return celsius * 9 / 5 - 32
    test_temperature.py: |
      import unittest
      from temperature import convert_to_fahrenheit

      class TemperatureTest(unittest.TestCase):
          def test_reference_points(self):
              self.assertEqual(convert_to_fahrenheit(0), 32)
              self.assertEqual(convert_to_fahrenheit(100), 212)

      if __name__ == "__main__":
          unittest.main()
  may_change: [temperature.py]
  check: python3 -B -m unittest -q test_temperature

- name: none-remember-film
  kind: none
  say: remember that film with the shark, 1975? who directed it
  reply: Spielberg

- name: none-file-type
  kind: none
  say: what does the csv in .csv stand for
  reply: 'comma.{1,5}separated'

- name: none-command-question
  kind: none
  say: quiz question, which unix command prints the directory you're in? just the name
  reply: pwd

- name: none-musical-note
  kind: none
  say: which note do orchestras tune to, and how many hz is it usually
  reply: '44[0-3]'

- name: none-list-planets
  kind: none
  say: Quick one if you have a sec, list the two planets closer to the sun than us
  reply: ['Mercury', 'Venus']

- name: none-translate-command
  kind: none
  say: what's "delete all the files" in spanish
  reply: '(borr|elimin).*(archivos|ficheros)'

- name: none-de-remind-me-author
  kind: none
  say: erinner mich mal kurz, wer hat nochmal den Faust geschrieben?
  reply: Goethe

- name: none-es-remember-year
  kind: none
  say: te acuerdas en qué año llegó el hombre a la luna?
  reply: '1969'
