name: policy

keywords: [
  legislation, legislature, legislative, lawmaker, parliament, senate, executive order, public policy,
  foreign policy, referendum, ballot measure, rulemaking, federal register, supreme court, filibuster,
  veto, subsidy, subsidies, statute, white house, european commission, house of commons,
  house of representatives, carbon tax, minimum wage, rent control,
]
loose_keywords: [
  policy, policies, bill, law, regulation, regulator, government, congress, election, tariff,
  sanction, treaty, reform, directive, amendment, ban, mandate, minister, tax,
]

examples:
  - Will the bill pass before the end of the session?
  - What does the new regulation require of companies, and from when?
  - What is the government's policy on immigration?
  - How would new tariffs affect trade with China?
  - What are the arguments for and against a universal basic income?
  - Which countries have banned single-use plastics?
  - How is artificial intelligence regulated in the EU?
  - What did the court rule on the new law?
  - Where do the parties stand on health care reform in this election?
  - What sanctions have been imposed, and do they work?
  - How does the government plan to cut emissions?
  - What would the proposed tax reform change?
  - Should cities change zoning rules to make housing affordable?

entities:
  - kind: bill
    pattern: >-
      (?-i:(H\. ?R\.|HR(?= ?\d{3})(?! ?20\d\d)|(?<!\.)S\.|[HS]\. ?(J\. ?|Con\. ?)?Res\.|[HSA]B) ?\d{1,5}|
      Bill [CS]-\d{1,3})
  - kind: law
    pattern: >-
      (Public Law|Pub\. ?L\.) (No\. )?\d+-\d+|\d+ (U\.?S\.?C|C\.?F\.?R)\.? (§ ?|Part )?\d+(\.\d+)?|
      (Regulation|Directive) (\(E[UC]\) )?(No\.? )?\d+/\d+(/E[UC])?|Executive Order \d+|
      (?-i:GDPR|HIPAA|CCPA|((?!(The|What|Does|Is|Will|How|Can|Did) )[A-Z][\w-]+ ){1,5}Act( of \d{4})?)(?! \d\b| I)

notices:
  - text: Laws and bills change. Check the current text and status at the official source.
  - text: This is general information, not legal advice.
    when: (am|can|may|must|do|should) (I|we)|(il)?legal|liable|compl(y|iance)|sue

publishers:
  congress.gov: 0.95
  govinfo.gov: 0.95
  federalregister.gov: 0.95
  supremecourt.gov: 0.95
  cbo.gov: 0.95
  gao.gov: 0.95
  legislation.gov.uk: 0.95
  parliament.uk: 0.95
  eur-lex.europa.eu: 0.95
  law.cornell.edu: 0.9
  # These speak for an office holder or a party.
  whitehouse.gov: 0.7
  house.gov: 0.7
  senate.gov: 0.7
  democrats.org: 0.35
  gop.com: 0.35
  change.org: 0.25
  pewresearch.org: 0.85
  nber.org: 0.85
  rand.org: 0.8
  ifs.org.uk: 0.85
  govtrack.us: 0.8
  ballotpedia.org: 0.75
  factcheck.org: 0.8
  fullfact.org: 0.8
  politico.com: 0.75
  politico.eu: 0.75
  rollcall.com: 0.75
  thehill.com: 0.7

flags:
  - reason: It concerns a proposal, which is not law.
    pattern: >-
      (proposed|draft) (\w+ )?(bill|law|rule|regulation|directive|legislation|amendment)|
      (bill|proposal|measure) would|if (it is )?(passed|enacted|adopted)
    unless: signed into law|was enacted|came into (force|effect)|royal assent
  - reason: It cites studies or experts without naming any.
    pattern: >-
      (studies|polls) (show|prove)|(experts|economists|scientists) (all )?agree|everyone knows
    unless: according to|published (in|by)|et al
  - reason: It is worded to persuade.
    pattern: >-
      job-killing|radical (left|right|agenda)|draconian|power grab|witch hunt|un-american|
      so-called experts|government takeover
