# Every described pack also has these publishers and flags.
name: general

# Everyday questions. Another pack is chosen by meaning only if one of its examples is nearer.
examples:
  - What time does the flea market open on Sunday?
  - Which market nearby sells fresh fish and vegetables?
  - How do I make vegetable stock for a soup?
  - Is this jacket back in stock at the shop?
  - Where can I find free stock photos?
  - How much stock is left in our warehouse?
  - Where can I swap trading cards?
  - Can I trade shifts with a colleague?
  - What should go in my design portfolio?
  - How does language acquisition work in children?
  - How do I merge two branches in git?
  - How do I share a folder with my team?
  - How do I bond with a new puppy?
  - What kinds of chemical bond hold atoms together?
  - What happens when stars or black holes merge?
  - How hard is it to find a job in this job market?
  - Who directed that film?
  - Who is the best James Bond?
  - Is a good mattress worth the investment?
  - What are my options for dinner tonight?
  - What is the price of a train ticket?
  - How much does the new phone cost?
  - How do I reset my laptop or phone?
  - Who founded this company, and what does it make?
  - How should we market our new product?
  - What is the shop's return policy?
  - Where is our company's holiday policy?
  - Why is my electricity bill so high?
  - How do we split the restaurant bill?
  - What did Bill say in the last meeting?
  - What is the budget for our project?
  - What did we decide about the launch?
  - What is Newton's second law?
  - What are the rules of this game?
  - How does the body's temperature regulation work?
  - What is the capital of Australia?
  - Who was the king during the war?
  - Who was the first president?
  - Who won the match last night?
  - What will the weather be tomorrow?
  - What are the symptoms of flu?
  - How do I book a flight and a hotel?

# Editorial judgements of a site's accountability, not measurements.
publishers:
  gov: 0.9
  gov.uk: 0.9
  gov.au: 0.9
  gov.in: 0.9
  gc.ca: 0.9
  canada.ca: 0.9
  europa.eu: 0.9
  who.int: 0.9
  un.org: 0.85
  oecd.org: 0.9
  worldbank.org: 0.9
  imf.org: 0.9
  edu: 0.75
  ac.uk: 0.75
  nature.com: 0.9
  science.org: 0.9
  nejm.org: 0.9
  thelancet.com: 0.9
  arxiv.org: 0.6
  reuters.com: 0.9
  apnews.com: 0.9
  afp.com: 0.9
  bloomberg.com: 0.9
  ft.com: 0.9
  wsj.com: 0.85
  economist.com: 0.85
  bbc.com: 0.85
  bbc.co.uk: 0.85
  nytimes.com: 0.8
  washingtonpost.com: 0.8
  theguardian.com: 0.8
  npr.org: 0.8
  britannica.com: 0.8
  wikipedia.org: 0.65
  prnewswire.com: 0.5
  businesswire.com: 0.5
  globenewswire.com: 0.5
  medium.com: 0.35
  substack.com: 0.35
  blogspot.com: 0.3
  wordpress.com: 0.3
  linkedin.com: 0.35
  youtube.com: 0.3
  quora.com: 0.3
  reddit.com: 0.3
  x.com: 0.3
  twitter.com: 0.3
  facebook.com: 0.25
  instagram.com: 0.25
  tiktok.com: 0.2
  t.me: 0.15
  discord.com: 0.15
  4chan.org: 0.05
  theonion.com: 0
  babylonbee.com: 0

flags:
  - kind: rumour
    reason: It is unconfirmed, by its own account.
    pattern: >-
      rumou?r(s|ed)?|unconfirmed|unverified|unsubstantiated|hearsay|reportedly|purported(ly)?|
      supposedly|word (is|has it|on the street)|(is|are) said to|
      (not|n't|yet to) (been |be )?(independently )?(confirm|verif)(ed|y|ied)?
  - kind: rumour
    reason: Its source is unnamed.
    pattern: >-
      (people|persons?|sources?) (familiar|close to|with (direct )?knowledge|briefed)|
      (sources?|insiders?) (say|says|said|claims?|told|tells?)|(anonymous|unnamed) \w+|
      unidentified (people|persons?|sources?|officials?)|
      according to (\w+ )?(sources|insiders)|condition of anonymity|
      (I|we)('ve| have)? (just )?heard (that|from)|(I'm|I am) hearing|a friend (at|who works)
    unless: (energy|power|light|water|data) sources|anonymous (function|class|user|survey)s?
  - kind: rumour
    reason: It rests on a leak or an allegation.
    pattern: leak(s|ed)?|alleged(ly)?|apparently|reports? (say|suggest|claim|of|that)s?|claims?
    weight: 0.5
  - kind: rumour
    reason: It is worded to be passed on.
    pattern: >-
      breaking|shocking|bombshell|secretly|cover[- ]?up|don't want you to know|
      share (this )?before|spread the word|you won't believe
    weight: 0.5

  - kind: scam
    reason: It asks for a password, a code or a key.
    pattern: >-
      (send|share|give|enter|confirm|verify|provide|reply with) (us |me )?(with )?your (\w+ ){0,2}(password|
      pin|seed phrase|recovery phrase|private keys?|card (number|details)|bank details|
      one-time code)
    unless: never|do not|don't|settings|prompt(ed)?|to (log|sign) in
  - kind: scam
    reason: It asks for money before it gives any.
    pattern: >-
      (pay|send|transfer|wire) .{0,40}(fee|tax|deposit) .{0,30}(to|before) .{0,12}(release|unlock|
      claim|withdraw|receive)
  - kind: scam
    reason: It announces a prize or a windfall.
    pattern: >-
      (you|u)('ve| have| are|'re| r)? (just )?(been )?(specially )?(won(?!')|selected|chosen|awarded|
      a winner)|prizes?|jackpot|lottery|unclaimed|giveaway|cash (award|bonus|reward)|
      free (entry|gift|money|cash)
    weight: 0.5
  - kind: scam
    reason: It tells the reader to claim something, or to get in touch.
    pattern: >-
      to claim|claim (your|ur|now|code|it)|click (here|the link|this link|below)|dm me|
      (message|contact|text) (me|us) on (whatsapp|telegram)|(call|text|txt|send|reply) .{0,25}\d{5,}
    weight: 0.5
  - kind: scam
    reason: It presses for haste.
    pattern: >-
      urgent|(act|call|join|invest|buy|sign up|reply) (now|today|fast|immediately)|last chance|
      limited (time|spots|slots)|(spots|slots|places) left|before it's too late|
      final (notice|attempt|warning)|expires (today|tonight|soon)|today only
    weight: 0.5
  - kind: scam
    reason: It threatens an account.
    pattern: your (\w+ )?(account|wallet|card) (has been|is|was|will be) (suspended|locked|frozen|closed)
    weight: 0.5
  - kind: scam
    reason: It wants a payment that cannot be recalled.
    pattern: >-
      (pay|send|deposit|transfer)\w* .{0,30}(gift cards?|western union|moneygram|btc|bitcoin|eth|
      usdt|this wallet)
    weight: 0.5
