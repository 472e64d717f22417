# The words that carry a stance. A verb or a noun is inflected as it is read; `_` is a space.
# Where phrases overlap, the longest wins.

# A move. It is good or bad by what moves.
up: >-
  rise rose risen gain jump surge soar climb rally advance increase grow grew grown growth up higher
  spurt zoom leap leapt spike skyrocket rocket rebound recover recovery bounce double triple treble
  quadruple multifold expand expansion accelerate strengthen firmer firm_up firms_on firm_on firms_as
  appreciate boost lift hike widen swell mount pick_up picks_up picked_up pick-up uptick upturn
  uptrend upswing upward upwards upside highs highest gainer riser vault flare escalate extends_gains
  raises raised raising hardens
down: >-
  fall fell fallen drop decline slip slide slid slump plunge plummet tumble sink sank sunk dip down
  lower lowered lowers decrease shrink shrank shrunk dive tank crash crater skid retreat shed lose
  lost halve weaken weaker soften softer slow slower slowdown ease cool smaller narrowed narrows narrowing reduce reduction cut
  slash trim pare erase erode contraction contracted depreciate dwindle fade fizzle wane sag swoon
  nosedive diminish downturn downtrend downward downside lows lowest loser faller decliner pullback reverses
  wipes wiped gives_up gave_up snaps

# What is better when there is less of it.
burdens: >-
  cost expense expenditure debt deficit inflation unemployment jobless tax liability provision npa
  npas bad_loan delinquency charges volatility emission interest_rate mortgage_rate borrowing leverage
  cash_burn churn
# The same, and bad in itself.
harms: >-
  loss risk fear worry concern woe pressure tension uncertainty layoff default bankruptcy shortage
  impairment writedown write-down write-off outflow jitters glut headwind
# What is better when there is more of it.
goods: >-
  profit net earnings income revenue sales turnover margin share stock price index futures dividend
  order demand output production forecast guidance outlook target estimate rating eps ebitda job
  workforce staff employee gdp economy volume export value market result shipment subscriber
  delivery return

good: >-
  beat beats outperform outperformer outpace outshine exceed surpass topped tops upgrade bullish
  upbeat optimistic optimism strong stronger strongest robust solid healthy stellar impressive
  excellent good great positive favourable favorable attractive promising encouraging confident
  pleased satisfied delighted success successful successfully improve improvement better best benefit
  win won winner bags secures clinches awarded wins_order profitable turnaround revive revival boom
  thrive shine sparkle cheer buoy buoyant resilient brighten bright breakthrough breakout blowout bumper
  overweight undervalued oversubscribed multibagger accumulate top_pick top_bet prefer go_long
  stay_long good_bet safe_bet record_profit record_revenue record_sales record_earnings buyback
  above_estimates above_expectations above_forecast ahead_of_expectations ahead_of_estimates
  better-than-expected better_than_expected higher-than-expected back_in_black in_the_green
  in_green swung_to_a_profit swings_to_profit returns_to_profit returned_to_profit upper_circuit
  gets_nod gets_approval receives_approval received_approval fda_approves fda_approval savings
  opportunity efficiency synergy inflow tailwind bull bulls to_the_moon going_long went_long long_here
  still_long buying_calls adding_calls bought_more breaking_out recommend bet_on
  buying_opportunity time_to_buy good_buy can_be_bought wonderful effective record_high all-time_high
  month_high week_high year_high new_high fresh_high lifetime_high
bad: >-
  miss underperform underperformer downgrade bearish downbeat pessimistic pessimism gloom gloomy
  weak weakest weakness poor bad worse worst worsen negative dismal bleak grim sluggish subdued
  tepid lacklustre lackluster disappoint disappointment warn warning cautious caution struggle suffer
  hurt hit_by hit_hard hits_sales weigh_on weighs_on weighed_on weighing_on weighed_down drag dent hamper
  batter hammer pummel roil rattle spook reel falter stumble stall languish bleed deteriorate
  collapse meltdown rout selloff sell-off crisis turmoil recession bankrupt insolvency insolvent
  fail failure trouble threat threaten fraud scandal lawsuit sued sues probe investigation fined fines
  penalty recall outage disruption delay suspend halt lay_off lays_off laid_off laying_off lay-off
  redundancy redundancies job_cuts shut_down shuts_down shutdown closure underweight overvalued avoid
  go_short stay_away book_profit profit-booking profit_booking profit-taking profit_warning
  below_estimates below_expectations below_forecast short_of worse-than-expected worse_than_expected
  lower-than-expected in_the_red in_red into_the_red swung_to_a_loss swings_to_loss lower_circuit
  unprofitable loss-making under_pressure setback blow laggard lag bear bears panic plague junk
  going_short went_short short_here still_short shorting buying_puts adding_puts overbought
  stressed distress correction scam risky cautiously tougher criticism problem expensive on_strike
  record_low all-time_low month_low week_low year_low new_low fresh_low

# A broker's call, when it opens a line or is a rating.
calls: {buy: 1, sell: -1, short: -1, exit: -1, like: 1, own: 1, invest: 1}

# Phrases that only look as if they carried one.
idle: >-
  stop_loss stop-loss stoploss set_up sets_up setting_up up_to step_down steps_down stepped_down
  sign_up signs_up signed_up tie_up ties_up tie-up team_up teams_up start-up follow-up take_up
  takes_up make_up makes_up made_up come_up comes_up gear_up gears_up line_up lines_up open_up opens_up
  wrap_up up_for sum_up end_up ended_up wind_up shake-up back_up lay_down break_down breakdown
  advanced_micro in_advance advance_tax best_buy goods capital_gains this_fall last_fall
  higher_education lower_house double-digit cutting-edge profit_and_loss gain_access gain_control
  ease_of risk_management bear_in_mind great_britain increase_in_share_capital capital_increase
  capital_will_be_increased declined_to declines_to declined_comment

negations: >-
  not no never without neither nor unlikely cannot can't won't don't doesn't didn't isn't aren't
  wasn't weren't hasn't haven't hardly fails_to failed_to fail_to unable_to
