# Companies listed in the United States, by the names that people call them. `|` parts two names.
# A name that ends in `?` is also a word or a surname, and needs a sign that the company is meant.
companies: >-
  AAPL Apple?, MSFT Microsoft, GOOGL Alphabet?|Google, GOOG, AMZN Amazon?|Amazon.com,
  META Meta?|Meta Platforms|Facebook, NVDA Nvidia, TSLA Tesla, BRK-B Berkshire Hathaway|Berkshire?, BRK-A,
  AVGO Broadcom, ORCL Oracle?, CRM Salesforce, ADBE Adobe?, AMD Advanced Micro Devices, INTC Intel?,
  CSCO Cisco, IBM International Business Machines, QCOM Qualcomm, TXN Texas Instruments,
  NOW ServiceNow, INTU Intuit?, AMAT Applied Materials, MU Micron?|Micron Technology, LRCX Lam Research,
  KLAC KLA, ADI Analog Devices, MRVL Marvell, NXPI NXP, MCHP Microchip Technology,
  ON Onsemi|ON Semiconductor, ARM Arm Holdings|Arm?, ASML, TSM TSMC|Taiwan Semiconductor,
  SMCI Supermicro|Super Micro, DELL Dell, HPQ HP Inc|HP?, HPE Hewlett Packard Enterprise,
  WDC Western Digital, STX Seagate, NTAP NetApp, ANET Arista, PANW Palo Alto Networks,
  CRWD CrowdStrike, FTNT Fortinet, ZS Zscaler, NET Cloudflare, OKTA Okta, SNOW Snowflake?,
  PLTR Palantir, DDOG Datadog, MDB MongoDB, TEAM Atlassian, WDAY Workday?, ADSK Autodesk,
  SNPS Synopsys, CDNS Cadence Design, SHOP Shopify, SAP, ACN Accenture, IT Gartner, CTSH Cognizant,
  INFY Infosys, WIT Wipro, ZM Zoom?|Zoom Video, DOCU DocuSign, TWLO Twilio, DBX Dropbox, HUBS HubSpot,
  APP AppLovin, TTD Trade Desk, MSTR MicroStrategy, U Unity Software, RBLX Roblox, EA Electronic Arts,
  TTWO Take-Two, UBER Uber, LYFT Lyft, ABNB Airbnb, DASH DoorDash, BKNG Booking Holdings,
  EXPE Expedia, EBAY eBay, ETSY Etsy, PINS Pinterest, SNAP Snap?|Snapchat, RDDT Reddit, SPOT Spotify,
  NFLX Netflix, ROKU Roku, MTCH Match Group, Z Zillow, DIS Disney|Walt Disney, CMCSA Comcast,
  WBD Warner Bros Discovery|Warner Bros, FOXA Fox Corp, NWSA News Corp, NYT New York Times Co,
  CHTR Charter Communications, T AT&T, VZ Verizon, TMUS T-Mobile, VOD Vodafone, NOK Nokia,
  ERIC Ericsson, SONY Sony, MSI Motorola Solutions, GLW Corning?, GRMN Garmin, BB BlackBerry?,
  BABA Alibaba, JD JD.com, PDD Pinduoduo, BIDU Baidu, NTES NetEase, MELI MercadoLibre, CPNG Coupang,
  JPM JPMorgan|JPMorgan Chase|JP Morgan|J.P. Morgan, BAC Bank of America|BofA, WFC Wells Fargo,
  C Citigroup|Citi, GS Goldman Sachs|Goldman?, MS Morgan Stanley, SCHW Charles Schwab|Schwab?,
  BLK BlackRock, BX Blackstone, KKR, APO Apollo Global, CG Carlyle?, USB US Bancorp|U.S. Bancorp,
  PNC PNC Financial, TFC Truist, COF Capital One, BK BNY Mellon|Bank of New York Mellon,
  STT State Street?, KEY KeyCorp, FITB Fifth Third, ALLY Ally Financial, JEF Jefferies,
  AXP American Express|Amex, V Visa?, MA Mastercard, PYPL PayPal, XYZ Block?, AFRM Affirm?, SOFI SoFi,
  COIN Coinbase, HOOD Robinhood, IBKR Interactive Brokers, SPGI S&P Global, MCO Moody's,
  ICE Intercontinental Exchange, CME CME Group, NDAQ Nasdaq Inc, HSBC, UBS, BCS Barclays,
  DB Deutsche Bank, SAN Santander, LYG Lloyds Banking, NWG NatWest, RY Royal Bank of Canada,
  TD Toronto-Dominion, HDB HDFC Bank, IBN ICICI Bank, NMR Nomura, ALL Allstate, PGR Progressive?,
  TRV Travelers?, CB Chubb, AIG American International Group, MET MetLife, PRU Prudential Financial,
  AFL Aflac, AON Aon, ADP Automatic Data Processing, PAYX Paychex, EFX Equifax, FICO Fair Isaac,
  JNJ Johnson & Johnson|J&J, LLY Eli Lilly|Lilly?, PFE Pfizer, MRK Merck, ABBV AbbVie,
  ABT Abbott Laboratories|Abbott?, BMY Bristol-Myers|Bristol-Myers Squibb, AMGN Amgen, GILD Gilead,
  REGN Regeneron, VRTX Vertex Pharmaceuticals, BIIB Biogen, MRNA Moderna, BNTX BioNTech, NVAX Novavax,
  NVO Novo Nordisk, AZN AstraZeneca, NVS Novartis, GSK GlaxoSmithKline, SNY Sanofi, TEVA Teva,
  UNH UnitedHealth, CVS CVS Health, CI Cigna, HUM Humana, ELV Elevance, CNC Centene, HCA HCA Healthcare,
  MCK McKesson, TMO Thermo Fisher, DHR Danaher, A Agilent, MDT Medtronic, SYK Stryker,
  ISRG Intuitive Surgical, BSX Boston Scientific, BDX Becton Dickinson, BAX Baxter International,
  DXCM Dexcom, ILMN Illumina, ZTS Zoetis, WMT Walmart|Wal-Mart, COST Costco, TGT Target?, HD Home Depot,
  LOW Lowe's, TJX, ROST Ross Stores, DG Dollar General, DLTR Dollar Tree, KR Kroger, BBY Best Buy?,
  M Macy's, KSS Kohl's, GAP Gap?, GME GameStop, AMC AMC Entertainment, CHWY Chewy?, W Wayfair,
  CVNA Carvana, KMX CarMax, AZO AutoZone, ORLY O'Reilly Automotive, ULTA Ulta Beauty, NKE Nike,
  LULU Lululemon, UAA Under Armour, RL Ralph Lauren, LEVI Levi Strauss, PTON Peloton?, HAS Hasbro,
  MAT Mattel, KO Coca-Cola, PEP PepsiCo|Pepsi, KDP Keurig Dr Pepper, MNST Monster Beverage,
  STZ Constellation Brands, BUD Anheuser-Busch|AB InBev, DEO Diageo, BF-B Brown-Forman,
  PG Procter & Gamble|P&G, UL Unilever, CL Colgate-Palmolive, KMB Kimberly-Clark, CLX Clorox,
  EL Estee Lauder, MDLZ Mondelez, KHC Kraft Heinz, GIS General Mills, HSY Hershey, TSN Tyson Foods,
  CAG Conagra, ADM Archer-Daniels-Midland, BYND Beyond Meat, SYY Sysco, PM Philip Morris, MO Altria,
  BTI British American Tobacco, MCD McDonald's, SBUX Starbucks, CMG Chipotle?, YUM Yum Brands,
  DPZ Domino's Pizza, WEN Wendy's?, MAR Marriott, HLT Hilton?, H Hyatt, CCL Carnival?,
  RCL Royal Caribbean, LVS Las Vegas Sands, MGM MGM Resorts, WYNN Wynn Resorts, DKNG DraftKings,
  F Ford?|Ford Motor, GM General Motors, STLA Stellantis, TM Toyota, HMC Honda, RACE Ferrari,
  RIVN Rivian, LCID Lucid?, NIO Nio, XPEV XPeng, LI Li Auto, HOG Harley-Davidson, BA Boeing,
  LMT Lockheed|Lockheed Martin, RTX Raytheon, NOC Northrop Grumman, GD General Dynamics, LHX L3Harris,
  GE General Electric|GE Aerospace, GEV GE Vernova, GEHC GE HealthCare, HON Honeywell, MMM 3M?,
  CAT Caterpillar?, DE Deere, CMI Cummins?, ETN Eaton?, EMR Emerson Electric, WHR Whirlpool?,
  UPS United Parcel Service, FDX FedEx, UNP Union Pacific, CSX, NSC Norfolk Southern,
  DAL Delta Air Lines|Delta Airlines|Delta?, UAL United Airlines, AAL American Airlines,
  LUV Southwest Airlines, JBLU JetBlue, ALK Alaska Air, RYAAY Ryanair, SPCE Virgin Galactic,
  RKLB Rocket Lab, WM Waste Management?, XOM Exxon|Exxon Mobil|ExxonMobil, CVX Chevron?,
  COP ConocoPhillips, OXY Occidental?|Occidental Petroleum, SHEL Shell?, BP, TTE TotalEnergies,
  EQNR Equinor, PBR Petrobras, EOG EOG Resources, DVN Devon Energy, SLB Schlumberger, HAL Halliburton,
  BKR Baker Hughes, MPC Marathon Petroleum, VLO Valero, PSX Phillips 66, KMI Kinder Morgan,
  ENB Enbridge, LNG Cheniere, NEE NextEra, DUK Duke Energy, SO Southern Co|Southern Company,
  D Dominion Energy, EXC Exelon, PCG PG&E, CEG Constellation Energy, FSLR First Solar, ENPH Enphase,
  PLUG Plug Power, LIN Linde, APD Air Products, DOW Dow Inc, DD DuPont, SHW Sherwin-Williams,
  ECL Ecolab, ALB Albemarle, FCX Freeport-McMoRan, NEM Newmont, NUE Nucor, AA Alcoa,
  CLF Cleveland-Cliffs, MT ArcelorMittal, RIO Rio Tinto, BHP, VALE Vale?, AMT American Tower,
  PLD Prologis, EQIX Equinix, SPG Simon Property, O Realty Income, PSA Public Storage?, LEN Lennar,
  DHI D.R. Horton, SPY, QQQ, IWM, VOO, VTI, GLD, TLT

# In capitals, these are far more often words or abbreviations than tickers.
capitals: >-
  ALL IT NOW ON SO ARE BE GO HAS CAN FOR ANY OR BY HE AN AM AS AT DO UP WE YOU NEW ONE TWO OUT SEE BIG
  LOW KEY NET APP ARM CAT GAP ICE MET MAR MAT HUM HAL HOG BUD COP PEP YUM SPY RIO SAN SAP LEN DOW LNG ADP
  AMC AMT EAT FUN RUN CAR MAN TOP PAY WIN WAY DAY JOB LOT OIL GAS AIR SUN SKY SEA WOW LOL BRO TEAM SHOP
  SNAP SPOT SNOW DASH COIN HOOD COST RACE PLUG PINS HUBS ALLY ERIC LULU MRNA FICO OPEN REAL GOOD LOVE
  FAST WELL PLAY LIFE LIVE NEXT BEST EVER FREE HOPE HELP SAFE SAVE CASH GOLD BOND FUND GAIN GROW MOVE
  NICE TRUE TECH POST MAIN LAND CARE BILL BALL BOOM BULL BEAR PUMP EDIT FORM LINK MIND PATH PLUS PEAK
  RISE ROCK ROAD SITE STEP TALK TASK TURN UNIT WAVE WORK JUST HUGE HIGH HOLD SELL CALL BEAT NEWS TIME
  AI EV PM US UK EU UN USA UAE TV PC HR PR IP IQ OK ID CEO CFO COO CTO CIO IPO ETF EPS GDP CPI PPI PMI
  PCE SEC FED FDA FTC DOJ IRS IMF ECB BOE BOJ RBI EIA API USD EUR GBP JPY ESG ROI ROE ATH YTD IMO FYI
  ASAP FOMC OPEC NATO NASA NYSE AMEX FTSE MSCI CBOE CNBC REIT SPAC GAAP CAGR FDIC ASIC NBFC FMCG NYMEX
  EMEA APAC BRIC HTML JSON HTTP WIFI COVID SARS IRA LLC INC LTD PLC UPS DD MS MA DE CL CI EL PG MO TM DB
  GS BA HD KO EA BP GE GM

# A listed company is called each of these, and so is something else.
words: >-
  ace acre advantage affinity agora alpha alliance allied amber america american anthem apex api arch
  arena ark array arrow ashland aspen asia atlantic atlas aurora avalon axis ball bank banner bark beacon
  beam bill blend boston box brady brazil bridge brinks brunswick buckle california canada capital
  carrier carter central century charter chase china citizens city click coffee coherent columbia
  commerce community compass consumers cooper core crane credit crown data diamond discover dollar dover
  eagle east eastern edge elastic emerald emerson empire energy enterprise equity europe everest express
  federal fidelity first five flex flow fluent focus forward fossil fox franklin freedom frontier
  fusion general genesis genius glacier global globe gold golden grab graham gravity green guess harmony
  harvard heritage highway home hope horizon icon india innovate insight international interface
  israel jackson japan joint korea leader legacy lemonade liberty life lincoln lindsay lion live loop
  marathon marcus marine market mercury metals mexico mission monday morningstar mosaic myers nasdaq
  national new news noble north northern nova ocean olympic open orange outlook pacific paramount park
  peoples phoenix pioneer pool popular porch post powell power premier prime principal public quantum
  quest range regional reliance rogers root royal sea security senior service sierra signal silver simon
  sky smith solar south southern southwest sphere spirit standard star state sterling strategy stride
  summit sun superior team texas toast tower trump union unit united unity universal upstart us
  victory virginia vision vista washington waters west western williams wilson winners world york
  beyond defense digital forge gates research
