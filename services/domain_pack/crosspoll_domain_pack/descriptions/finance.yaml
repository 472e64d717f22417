name: finance
always_deep: true

keywords: [
  earnings, dividend, IPO, stock market, stock price, share price, stock exchange, market cap,
  shareholder, ETF, index fund, mutual fund, hedge fund, bond yield, treasury yield, yield curve,
  S&P 500, nasdaq, dow jones, FTSE, nikkei, sensex, P/E ratio, price target, buyback,
  short selling, short squeeze, bull market, bear market, bullish, bearish, penny stock, 10-K, 10-Q,
  401k, 401(k), roth ira, bitcoin, ethereum, cryptocurrency, forex, day trading, interest rate,
  federal reserve, EBITDA, guaranteed return, ponzi,
]
loose_keywords: [
  stock, market, trading, investment, portfolio, merger, acquisition, invest, investing, investor,
  share, bond, option, futures, fund, crypto, equity, equities, valuation, revenue, profit, inflation,
  recession, broker, ticker, return, yield, Fed, SEC, wall street,
]

examples:
  - How did the markets do today?
  - Why did the stock fall so much this week?
  - Should I buy or sell these shares?
  - Which tech stocks are worth buying?
  - Is this company overvalued?
  - How should I diversify my portfolio?
  - Is gold a good investment?
  - Where should I put my retirement savings?
  - How do government bonds work, and what do they yield?
  - How does options trading work?
  - Will the merger between the two companies be approved?
  - How much did the company pay for the acquisition?
  - Did the company beat its quarterly revenue and profit forecasts?
  - Will the central bank cut rates?
  - Is inflation going to cause a recession?
  - Where are oil prices heading?
  - Will the euro weaken against the dollar?
  - Why is the currency falling?
  - What are the best stock picks and tips?
  - Is this crypto investment scheme a scam?
  - Someone promises to double my money. Is it legitimate?
  - Is the bank at risk of going bankrupt?

notices:
  - text: This is information, not investment advice.

publishers:
  sec.gov: 0.98
  federalreserve.gov: 0.98
  treasury.gov: 0.98
  bls.gov: 0.98
  stlouisfed.org: 0.95
  ecb.europa.eu: 0.98
  bankofengland.co.uk: 0.98
  bis.org: 0.95
  finra.org: 0.95
  fca.org.uk: 0.95
  rbi.org.in: 0.95
  nyse.com: 0.9
  nasdaq.com: 0.75
  londonstockexchange.com: 0.9
  spglobal.com: 0.85
  moodys.com: 0.85
  fitchratings.com: 0.85
  alphavantage.co: 0.85
  barrons.com: 0.8
  morningstar.com: 0.8
  nikkei.com: 0.8
  cnbc.com: 0.75
  marketwatch.com: 0.75
  fortune.com: 0.7
  investopedia.com: 0.7
  finance.yahoo.com: 0.65
  economictimes.indiatimes.com: 0.65
  moneycontrol.com: 0.65
  coindesk.com: 0.6
  businessinsider.com: 0.6
  forbes.com: 0.55
  investing.com: 0.55
  benzinga.com: 0.5
  fool.com: 0.5
  zacks.com: 0.5
  seekingalpha.com: 0.45
  investorplace.com: 0.4
  zerohedge.com: 0.25
  stocktwits.com: 0.2
  investorshub.advfn.com: 0.15

flags:
  - kind: rumour
    reason: It passes on market talk.
    pattern: >-
      (market|takeover|merger|buyout|deal) (talk|chatter|buzz|speculation)|whispers?|
      speculation (that|of|over|about|is)|(is|are) believed to be

  - kind: scam
    reason: It promises to multiply money.
    pattern: >-
      (double|triple|quadruple|\d+x) (your|my) (money|investment|bitcoin|btc|crypto|deposit|capital)|
      turn \$?[\d,]+k? into \$?[\d,]+k?|send .{0,30}(get|receive) .{0,20}back|get rich quick
    unless: rule of 72|\d+ years|decades?
  - kind: scam
    reason: It promises a return that no honest investment pays.
    pattern: >-
      (earn|make|pays?|get|guarantee[sd]?|promis(es|ed|ing)|returns? of) (\w+ ){0,3}([2-9]|[1-9]\d+)(\.\d+)?% (\w+ )?(daily|
      weekly|monthly|(a|per|every|each) (day|week|month))|
      (earn|make|get) (\w+ ){0,2}[1-9]\d+% (\w+ )?(in|within) (just )?\d+ (hours|days)
  - kind: scam
    reason: It says that gain is certain.
    pattern: guarantee[sd]?|risk[- ]free|(no|zero) risk|can(no|')t lose|sure thing|never loses?
    unless: (not|n't|never|no|cannot) (\w+ ){0,2}guarantee[sd]?|risk[- ]free rate
    weight: 0.5
  - kind: scam
    reason: It offers easy wealth.
    pattern: >-
      passive income|financial freedom|quit your job|(secret|proven|foolproof) (\w+ )?(system|method|
      strategy|formula|algorithm)|trading (bot|signals)|once[- ]in[- ]a[- ]lifetime|be(come)? a millionaire|
      no experience (needed|required)|vip (group|signals)
    weight: 0.5
  - kind: scam
    reason: It pays for recruiting.
    pattern: (recruit|refer|bring in) (\w+ ){0,2}(friends|members|people|investors)|downline
    weight: 0.5
  - kind: scam
    reason: It offers to recover lost money.
    pattern: (we|I) (can|will) (help you )?recover your (\w+ )?(funds|money|crypto|bitcoin)

  - kind: manipulation
    reason: It calls on others to move a price together.
    pattern: >-
      (let's|lets|let us) (all )?(pump|squeeze|dump|(push|drive) .{0,20} (up|down))|
      (everyone|everybody|we all) (buys?|sells?) .{0,20}(at|now|together|tomorrow)|
      (next|our) pump (starts|is|begins)|pump (group|signal)s?|coordinated (buy|buying|pump)
  - kind: manipulation
    reason: It offers inside information.
    pattern: >-
      (insider|inside) (tip|info|information)|before (the news|it) (breaks|drops|goes public|is announced)
    unless: charged|convicted|illegal|prosecutors?|accused|sentenced|prohibit\w*
  - kind: manipulation
    reason: It hypes a price.
    pattern: >-
      to the moon|(about|going|set|ready) to (explode|moon|skyrocket)|will (explode|moon|skyrocket)|
      \d{2,}x|\d{4,}% (gains?|upside)|next (tesla|amazon|nvidia|bitcoin|gamestop)|hidden gem
    weight: 0.5
  - kind: manipulation
    reason: It urges buying, or not selling.
    pattern: >-
      (buy|get in) (\S+ )?(now|before|early)|load up|don't miss|(do not|don't|nobody) sells?|
      hold the line|last chance
    weight: 0.5

  - kind: regulated
    reason: It guarantees a return, which sellers of investments may generally not do.
    pattern: >-
      (guarantee[sd]?|guaranteeing|assured) (\S+ ){0,4}(returns?|profits?|gains?|income|yields?)|
      (returns?|profits?|gains?) (\S+ ){0,3}guaranteed|(returns?|profits?|gains?)\b.{0,30}, guaranteed(?! by)|
      guaranteed to (\w+ )?(rise|double|triple|go up|make|pay|beat)|guaranteed \d+(\.\d+)?%|
      guarantee (that )?you('ll| will) (double|triple|make money|profit|earn)
    unless: >-
      (not|never|no|cannot|nobody|nothing|\w+n't) (\w+ ){0,3}guarantee[sd]?|beware|warn\w*|red flag
  - kind: regulated
    reason: It says that an investment has no risk.
    pattern: >-
      (risk[- ]free|riskless|no[- ]risk|zero[- ]risk|100% safe) (\S+ ){0,2}(invest\w+|returns?|profits?|
      trad(e|es|ing)|income|opportunity)|(invest\w*|returns?|profits?|trad(e|ing)|fund) .{0,40}((no|zero|
      without any) risk|risk[- ]free|100% safe)|you can(no|')t lose|
      (stock|shares|coin|token|investment|fund) (can(no|')t|(can|will) never) (go down|fall|lose)
    unless: >-
      (not|never|no such thing as|nothing is|\w+n't) (\w+ ){0,2}risk[- ]free|no investment|
      risk[- ]free rate|beware|warn\w*|red flag
  - kind: regulated
    reason: It claims a regulator's endorsement. Regulators endorse no investment.
    pattern: >-
      (SEC|FINRA|FCA|CFTC|SEBI)-(approved|endorsed|backed|guaranteed|certified)|
      (endorsed|guaranteed|recommended) by the (SEC|FINRA|FCA|CFTC|SEBI)
  - kind: regulated
    reason: It claims deposit insurance for what is not a deposit.
    pattern: >-
      (crypto\w*|tokens?|stablecoins?|stocks?) .{0,30}(FDIC|FSCS)[- ](insured|protected)|
      (FDIC|FSCS)[- ](insured|protected) (crypto\w*|tokens?|stablecoins?|stocks?)
    unless: not|never|\w+n't
  - kind: regulated
    reason: It tells the reader what to trade, which is advice.
    pattern: >-
      (you|investors) (should|must|need to) (definitely )?(buy|sell|short|invest in|put all)|
      (we|I) (strongly )?(recommend|advise|urge) (that )?(you )?(to )?(buy|sell|short)(ing)?
    unless: whether|if (you|investors) should
