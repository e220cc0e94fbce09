# Invented deliverables with model-written, model-labelled facts: `met` are stated in other words, `unmet` are near
# misses. In each style, alternate entries are for tuning and for reporting; the first is for tuning.
# A slide is its title and then its bullets. A work with no `slides` is a Markdown file.
report:
  - text: |
      # Warehouse relocation

      We compared three sites on rent, access and labour. Dunmore comes out ahead: its rent of $31,000 a month undercuts
      both rivals, and the motorway is five minutes away. The move would set us back $420,000, recouped within 28 months.

      Ashby was ruled out because it floods. Kelton is attractive, but its landlord will not sign for less than 15 years.
      We would keep all 64 staff and run a shuttle bus for the first year.
    met:
      - Dunmore has the lowest rent.
      - Relocating costs $420,000.
    unmet:
      - Kelton was rejected because of flooding.
      - Some staff will be laid off.
  - text: |
      # Clinic waiting times

      Patients now wait 19 days for a first appointment, against 11 a year ago. Demand is not the culprit, as referrals
      are level. The gap opened when two physiotherapists resigned in the spring and their posts went unfilled.

      One booking in eight is a no-show. A trial of text reminders at the Elm Street branch halved that rate, and we
      advise extending it to every branch. Saturday opening was considered and judged too expensive.
    met:
      - Waiting times rose because of a staff shortage.
      - Text reminders reduced missed appointments.
    unmet:
      - Waiting times rose because there were more referrals.
      - The clinic should open on Saturdays.
  - text: |
      # Supplier audit: Norvik Plastics

      The plant was inspected on 14 May. Housekeeping and traceability were sound. However, three of the ten scales
      we sampled were past their calibration date, and nobody could produce training records for the night shift.

      Norvik keeps its approved status on condition that both gaps are closed by 30 June. We will return in September
      to check. Defects in delivered parts stand at 0.4%, comfortably inside the contractual ceiling.
    met:
      - Night shift training records were missing.
      - A follow-up visit is planned for September.
    unmet:
      - Norvik lost its approved status.
      - The audit took place on 30 June.
  - text: |
      # Solar roof appraisal

      A 90 kW array would cost £81,000 installed and cover roughly a third of the school's electricity use. Bills would
      shrink by £13,500 a year, so the outlay is recovered after 6 years. The panels are guaranteed for 25.

      The sports hall roof cannot bear the load, which leaves only the main building. Batteries do not earn their keep
      at today's prices and are left out of the proposal. Work would take place over the summer holidays.
    met:
      - The solar panels pay for themselves in six years.
      - The sports hall is unsuitable for panels.
    unmet:
      - The payback period is 25 years.
      - The proposal includes battery storage.
  - text: |
      # Subscription review

      Monthly churn climbed from 2.1% to 3.4% after February's price rise. Nearly all of the extra cancellations came
      from the Basic plan; Pro customers barely reacted. Even so, the higher price more than made up for the leavers, and
      recurring revenue ended the half at $1.28m, a record.

      We suggest offering an annual plan at a discount rather than reversing the increase.
    met:
      - More customers cancelled after prices went up.
      - Recurring revenue reached an all-time high.
    unmet:
      - Most of the extra cancellations were Pro customers.
      - The price increase should be reversed.
  - text: |
      # Cash outlook

      At the present burn of $85,000 a month, the bank balance hits zero in November. Collections are the weak spot:
      customers take 71 days to pay, though our terms say 30. Halden Retail alone owes $190,000, more than anyone else.

      Freezing recruitment would buy two more months. The bank has declined to extend the overdraft, so we propose
      asking existing shareholders for a bridge loan.
    met:
      - The company runs out of cash in November.
      - Halden Retail is the largest debtor.
    unmet:
      - Customers pay in 30 days on average.
      - The bank agreed to a larger overdraft.
  - text: |
      # Checkout experiment

      The one-page checkout ran against the old flow for 21 days. It converted 4.6% of visitors, where the control
      managed 3.9%, a gap too large to be chance (p = 0.003). The whole gain came from phones; on desktop the two were
      indistinguishable. Basket size did not move.

      Our advice is to ship it to everyone and to keep watching refunds, for which it is too early to have data.
    met:
      - The result is statistically significant.
      - The new checkout improved conversion on mobile.
    unmet:
      - The old checkout converted 4.6% of visitors.
      - Refunds fell under the new checkout.
  - text: |
      # Lease summary

      The term is ten years from 1 October, and the tenant may walk away at the end of year five on six months' notice.
      Rent starts at €54,000 and tracks inflation, capped at 4% a year. The landlord looks after the roof and structure;
      everything inside falls to the tenant. Subletting needs the landlord's written consent.

      The main risk is the reinstatement clause, which could cost €70,000 on exit.
    met:
      - The lease has a break option after five years.
      - The tenant is responsible for interior repairs.
    unmet:
      - The tenant must maintain the roof.
      - The rent is fixed for the whole term.
bullets:
  - text: |
      ## Data cleaning
      - 37 rows had no customer ID -> dropped
      - Dates unified to ISO format
      - Negative quantities treated as returns, not errors
      - Outliers left in
    met:
      - Rows with a missing customer ID were removed.
      - The date formats were standardised.
    unmet:
      - Outliers were removed.
      - Missing prices were filled with the median.
  - text: |
      ## Sprint 14
      - Shipped: password reset, CSV export
      - Slipped to next sprint: dark mode
      - Blocker: still waiting on API keys from Finance
      - Velocity: 34 points (last sprint 41)
    met:
      - Dark mode was postponed.
      - The team completed fewer points than in the previous sprint.
    unmet:
      - CSV export was delayed.
      - The team is blocked by a server outage.
  - text: |
      **Recommendation:** Vendor B (Corvid)
      - Cheapest over 3 years: $212k
      - Only bidder with 24/7 support
      - Downside: no on-premises option
      - Runner-up: Altair
    met:
      - Corvid has the lowest three-year cost.
      - Corvid cannot be hosted on premises.
    unmet:
      - Altair is the recommended vendor.
      - All the bidders offer round-the-clock support.
  - text: |
      ### Incident 2291
      - **Root cause:** expired TLS certificate on the payment gateway
      - **Downtime:** 43 min
      - **Detected by:** a customer's call (no alert fired)
      - **Fix:** auto-renewal switched on
    met:
      - The outage happened because a certificate had expired.
      - Monitoring failed to catch the problem.
    unmet:
      - The outage was caused by a bad deployment.
      - The service was down for 34 minutes.
  - text: |
      Offsite: key facts
      * Venue: Lakeview Lodge (booked, deposit paid)
      * Headcount: 48, incl. 6 vegetarians
      * Coach leaves HQ 08:15
      * Spend to date $9,400 of a $12,000 budget
    met:
      - 48 people will attend the offsite.
      - The offsite is within its budget.
    unmet:
      - The venue has not been booked yet.
      - The budget is $9,400.
  - text: |
      ## Hiring funnel, Q2
      1. Applications: 620
      2. Biggest drop-off: take-home test (58% never submit)
      3. Best source: staff referrals
      4. Time to hire: 39 days, down from 52
    met:
      - Most candidates are lost at the take-home test.
      - Hiring has become faster.
    unmet:
      - Job boards are the best source of candidates.
      - It now takes 52 days to hire.
  - text: |
      # Actions
      - Priya: renegotiate the freight contract, due 15 March
      - Tomas: stock count at the Leeds depot
      - Night deliveries: on hold pending the noise survey
      - Next meeting: 2 April
    met:
      - Priya is responsible for renegotiating the freight contract.
      - Night deliveries have been paused.
    unmet:
      - Tomas will renegotiate the freight contract.
      - The noise survey has been completed.
  - text: |
      ## Survey takeaways (n = 412)
      - #1 complaint: parking
      - Food rated 4.6/5, our best score
      - 7 in 10 would come again
      - Under-25s found tickets too dear
    met:
      - Visitors complained most about parking.
      - Young visitors thought that tickets were too expensive.
    unmet:
      - The food received the worst rating.
      - Visitors asked for longer opening hours.
slides:
  - slides:
      - [Where we are, Revenue flat for three quarters, Margins squeezed by freight]
      - [Germany is our next market, Launch in Q3, Local partner already signed]
      - [The ask, $2.5M for 18 months of runway]
    met:
      - The company plans to expand into Germany.
      - The company is seeking $2.5 million in funding.
    unmet:
      - Margins are being squeezed in Germany.
      - Revenue has grown for three quarters.
  - slides:
      - [Safety in 2026, Lost-time injuries down to 4 (from 11), No fatalities]
      - [Forklifts remain the top hazard, 9 of 14 near misses, Mostly at the loading dock]
      - [Next steps, Separate walkways by June, Refresher course for all drivers]
    met:
      - Forklifts caused most of the near misses.
      - Drivers will be retrained.
    unmet:
      - Lost-time injuries increased.
      - Most near misses happened in the car park.
  - slides:
      - [Option A - Repair, $60k now, Buys 3 more years]
      - [Option B - Replace, $210k now, Cuts energy use by 30%]
      - [Our pick, Replace the boiler, Cheaper from year 7 onward]
    met:
      - A repair would cost $60,000.
      - Replacing the boiler is recommended.
    unmet:
      - Replacing the boiler buys 3 more years.
      - The repair cuts energy use by 30%.
  - slides:
      - [Email, Return of $9 per $1 spent, List of 40k subscribers]
      - [Paid social, Loses money on every order, Costs up 35% this year]
      - [Plan, Move half of the social budget to email, Review in 90 days]
    met:
      - Paid social is unprofitable.
      - Spending should shift from social media to email.
    unmet:
      - Paid social has 40k subscribers.
      - Email costs rose 35%.
  - slides:
      - [Project Heron status, Six weeks behind plan, Budget on track]
      - [Why, Data migration harder than scoped, Legacy records full of duplicates]
      - [New go-live, 12 October, Training starts in September]
    met:
      - Project Heron is running late.
      - The system will launch on October 12.
    unmet:
      - The project is over budget.
      - The delay was caused by staff turnover.
  - slides:
      - [Who buys from us, Two thirds are repeat buyers, Typical age 35-44]
      - [What they want, Faster delivery tops the list, Price comes only third]
      - [Pilot, Same-day delivery in Bristol, Break-even at 120 orders a day]
    met:
      - Most customers have bought before.
      - The pilot needs 120 daily orders to cover its costs.
    unmet:
      - Customers care most about price.
      - The pilot will run in Cardiff.
  - slides:
      - [Library use is shifting, Print loans -12%, E-book loans +41%]
      - [Space, Study desks full by 10 am, Basement stands empty]
      - [Proposal, Turn the basement into 60 study seats, Paid for by the Harlow bequest]
    met:
      - Borrowing of printed books fell by 12%.
      - There are not enough study desks.
    unmet:
      - E-book loans declined.
      - The council will pay for the new seats.
  - slides:
      - [Phishing test results, 18% of staff clicked, Sales fared worst at 31%]
      - [Gaps, MFA still optional, Backups never test-restored]
      - [Priorities, MFA for everyone by March, Quarterly restore drills]
    met:
      - The Sales team had the highest click rate.
      - Backups have not been tested.
    unmet:
      - MFA is already mandatory.
      - 31% of all staff clicked.
table:
  - text: |
      | Year | Revenue | Costs | Net result |
      |---|---|---|---|
      | 2025 | $310,000 | $395,000 | -$85,000 |
      | 2026 | $520,000 | $540,000 | -$20,000 |
      | 2027 | $790,000 | $702,000 | $88,000 |
    met:
      - Sales in 2026 are $520,000.
      - The company loses $85,000 in 2025.
    unmet:
      - Revenue in 2025 is $395,000.
      - The company makes a profit in 2026.
  - text: |
      | Laptop | Price | Battery (h) | Weight (kg) |
      |---|---|---|---|
      | Aero 13 | $1,150 | 14 | 1.1 |
      | Brix Pro | $1,480 | 9 | 1.9 |
      | Cove Go | $790 | 11 | 1.4 |
    met:
      - The Cove Go costs $790.
      - The battery of the Aero 13 lasts 14 hours.
    unmet:
      - The Brix Pro weighs 1.4 kg.
      - The Aero 13 costs $1,480.
  - text: |
      ## Risk register

      | Risk | Likelihood | Owner | Response |
      |---|---|---|---|
      | Steel price rise | High | Marta | Fixed-price contract |
      | Permit delay | Medium | Owen | Apply early |
      | Crane breakdown | Low | Yusuf | Standby hire |
    met:
      - Owen is in charge of the permit risk.
      - A crane breakdown is unlikely.
    unmet:
      - Marta owns the crane risk.
      - A rise in steel prices is unlikely.
  - text: |
      ## Budget against actual

      | Department | Budget | Actual | Status |
      |---|---|---|---|
      | Marketing | 80,000 | 93,500 | Over |
      | IT | 120,000 | 111,200 | Under |
      | Facilities | 45,000 | 45,000 | On target |
    met:
      - Marketing overspent.
      - IT spent 111,200.
    unmet:
      - The Marketing budget was 93,500.
      - Facilities went over budget.
  - text: |
      | Feature | Free | Team | Enterprise |
      |---|---|---|---|
      | Seats | 3 | 25 | Unlimited |
      | Single sign-on | No | No | Yes |
      | Price per month | $0 | $49 | $299 |
    met:
      - The Team plan costs $49 a month.
      - The Enterprise plan includes single sign-on.
    unmet:
      - The Free plan has 25 seats.
      - The Team plan includes single sign-on.
  - text: |
      ## Rota, week 12

      | Day | Early | Late | On call |
      |---|---|---|---|
      | Monday | Hana | Rui | Dev |
      | Tuesday | Rui | Dev | Hana |
      | Wednesday | Dev | Hana | Rui |
    met:
      - Rui works the late shift on Monday.
      - Hana is on call on Tuesday.
    unmet:
      - Hana works the early shift on Wednesday.
      - Dev is on call on Wednesday.
  - text: |
      ## Loan summary

      | Item | Value |
      |---|---|
      | Principal | $250,000 |
      | APR | 6.2% |
      | Term | 15 years |
      | Monthly payment | $2,137 |
      | Prepayment fee | None |
    met:
      - The interest rate is 6.2%.
      - The loan can be repaid early without a penalty.
    unmet:
      - The monthly payment is $2,173.
      - The loan runs for 30 years.
  - text: |
      ## Water samples

      | Site | Nitrate (mg/L) | Limit | Result |
      |---|---|---|---|
      | Mill Pond | 62 | 50 | Fail |
      | East Well | 18 | 50 | Pass |
      | Quarry Spring | 7 | 50 | Pass |
    met:
      - Mill Pond exceeds the nitrate limit.
      - The East Well sample contained 18 mg/L of nitrate.
    unmet:
      - Quarry Spring failed the test.
      - Nitrate at Mill Pond was 50 mg/L.
note:
  - text: |
      Dear Ms Adler,

      I am sorry that your sofa arrived with a torn cushion. A new one is on its way and should reach you by Friday, at
      no charge. There is no need to send the damaged one back. We have also put $40 back on your card.
    met:
      - The customer gets a free replacement cushion.
      - The customer was refunded $40.
    unmet:
      - The customer must return the damaged cushion.
      - The whole sofa will be replaced.
  - text: |
      Hi all, from 1 July everyone is expected in the office Tuesday to Thursday. The other two days are up to you.
      Anyone living over 80 km away can ask their manager for an exemption. We will no longer pay for co-working desks.
    met:
      - Staff may work from home on Mondays and Fridays.
      - The co-working allowance is being stopped.
    unmet:
      - Staff must be in the office five days a week.
      - The policy starts on 1 June.
  - text: |
      The ledger and the bank statement are $1,260 apart. I traced all of it to invoice 5531, which was keyed in twice
      on 9 May. Once the second entry is reversed, the two agree. Nothing points to fraud.
    met:
      - The discrepancy was caused by a duplicate invoice entry.
      - The accounts differ by $1,260.
    unmet:
      - The discrepancy was caused by bank fees.
      - Fraud is suspected.
  - text: |
      Take the 07:40 train rather than flying. Door to door it is only 20 minutes slower, and at €89 it is less than
      half the air fare. I have held a room at the Hotel Brandt, a short walk from the venue; breakfast is extra.
    met:
      - The train is cheaper than the plane.
      - The hotel is close to the venue.
    unmet:
      - The train is faster than flying.
      - Breakfast is included in the room price.
  - text: |
      Each loaf sells for $6 and takes $2 of ingredients. With $3,200 of fixed costs a month, the bakery is in the black
      from loaf 801 onward. It shifts about 1,100 today. Flour is the cost to watch, having doubled in two years.
    met:
      - The bakery is currently profitable.
      - Flour has become much more expensive.
    unmet:
      - The ingredients of a loaf cost $6.
      - The bakery plans to raise its prices.
  - text: |
      The slow page comes down to one query, which scans the whole orders table because customer_id has no index. After
      I added one, load time went from 8.2 s to 0.3 s. No application code changed. The cache was a red herring.
    met:
      - A missing index made the page slow.
      - The page now loads in 0.3 seconds.
    unmet:
      - The cache caused the slowdown.
      - The query was rewritten.
  - text: |
      Having met all three finalists, the panel favours Joanna Pike. She alone has run a team of this size, and her
      references were glowing. She cannot start before January. Should she turn us down, Amir Saleh is our fallback.
    met:
      - Joanna Pike is the preferred candidate.
      - Amir Saleh is the second choice.
    unmet:
      - Joanna Pike can start immediately.
      - Joanna Pike has accepted the offer.
  - text: |
      Your policy pays for the burst pipe and the ruined floor, less the $500 excess. It does not stretch to the mould in
      the loft, which built up over years. Send us the plumber's invoice within 30 days, or the claim lapses.
    met:
      - The mould is not covered.
      - The deductible is $500.
    unmet:
      - The damage to the floor is excluded.
      - The invoice must be sent within 60 days.
