# For `promtool test rules`. Each case lists every alert that fires, so silence is tested too.
rule_files: [../../deploy/monitoring/alerts.yaml]
evaluation_interval: 1m

tests:
  - name: a service is down when no replica reports, even if none ever did
    interval: 1m
    input_series:
      - {series: 'crosspoll_partitions_owned{service="collector"}', values: 16x10}
      - {series: 'crosspoll_partitions_owned{service="predictor"}', values: 16x10}
      - {series: 'crosspoll_partitions_owned{service="safety"}', values: 16x10}
      - {series: 'crosspoll_partitions_owned{service="feedback"}', values: 16x10}
      - {series: 'crosspoll_partitions_owned{service="preferences"}', values: 16x10}
      - {series: 'crosspoll_partitions_owned{service="dpo_exporter"}', values: 16x10}
      - {series: 'crosspoll_partitions_owned{service="analyst"}', values: 16x10}
      - {series: 'crosspoll_partitions_owned{service="knowledge"}', values: 16x10}
      - {series: 'crosspoll_partitions_owned{service="domain_pack"}', values: 16x10}
      - {series: 'crosspoll_partitions_owned{service="learning_scheduler"}', values: 16x10}
      - {series: 'crosspoll_partitions_owned{service="gateway"}', values: 16x4 stale}
    promql_expr_test:
      - expr: &firing count by (alertname, service) (ALERTS{alertstate="firing"})
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="CrosspollServiceDown", service="router"}', value: 1}
      - expr: *firing
        eval_time: 8m
        exp_samples:
          - {labels: '{alertname="CrosspollServiceDown", service="router"}', value: 1}
          - {labels: '{alertname="CrosspollServiceDown", service="gateway"}', value: 1}

  - name: unowned partitions or a loop that keeps failing stall a service, and a handover does not
    interval: 1m
    input_series:
      - {series: 'crosspoll_partitions_owned{service="safety", instance="a"}', values: 8x10}
      - {series: 'crosspoll_partitions_owned{service="safety", instance="b"}', values: 0x10}
      - {series: 'crosspoll_partitions_owned{service="router"}', values: 16x10}
      - {series: 'crosspoll_loop_restarts_total{service="router"}', values: 0+10x10}
      - {series: 'crosspoll_partitions_owned{service="gateway", instance="a"}', values: 8x10}
      - {series: 'crosspoll_partitions_owned{service="gateway", instance="b"}', values: 8x5 0 8x3}
      - {series: 'crosspoll_loop_restarts_total{service="gateway"}', values: 0x5 3x4}
    promql_expr_test:
      # These cases leave most services out.
      - expr: &others >-
          count by (alertname, service) (ALERTS{alertstate="firing", alertname!~".*Down"})
        eval_time: 8m
        exp_samples:
          - {labels: '{alertname="CrosspollServiceStalled", service="safety"}', value: 1}
          - {labels: '{alertname="CrosspollServiceStalled", service="router"}', value: 1}

  - name: a server that no service can reach fires, unless it is Redis
    interval: 1m
    input_series:
      - {series: 'crosspoll_server_up{server="nats", instance="a"}', values: 1 0x5}
      - {series: 'crosspoll_server_up{server="redis", instance="a"}', values: 0x6}
      - {series: 'crosspoll_server_up{server="postgres", instance="a"}', values: 0x6}
      - {series: 'crosspoll_server_up{server="postgres", instance="b"}', values: 1x6}
    promql_expr_test:
      - expr: count by (server) (ALERTS{alertstate="firing", alertname="CrosspollServerDown"})
        eval_time: 4m
        exp_samples: [{labels: '{server="nats"}', value: 1}]

  - name: one missed reminder fires for fifteen minutes, and one held back by a rail does not
    interval: 1m
    input_series:
      - {series: 'crosspoll_verdicts_total{verdict="suppressed", reason="missed"}', values: 0x30 1x30}
      - {series: 'crosspoll_verdicts_total{verdict="held", reason="quiet_hours"}', values: 0+1x60}
    promql_expr_test:
      - {expr: *others, eval_time: 30m, exp_samples: []}
      - expr: *others
        eval_time: 33m
        exp_samples: &missed [{labels: '{alertname="CrosspollRemindersMissed"}', value: 1}]
      - {expr: *others, eval_time: 50m, exp_samples: []}

  - name: cards that lapsed before a new pod was first scraped count
    interval: 1m
    input_series:
      - {series: 'crosspoll_cards_lapsed_total{instance="new"}', values: _x30 2x30}
    promql_expr_test:
      - {expr: *others, eval_time: 33m, exp_samples: *missed}
      - {expr: *others, eval_time: 50m, exp_samples: []}

  - name: a reminder is late after two minutes
    interval: 1m
    input_series:
      - {series: crosspoll_reminder_delay_seconds_count, values: 0+1x40}
      - {series: 'crosspoll_reminder_delay_seconds_bucket{le="30.0"}', values: 0x40}
      - {series: 'crosspoll_reminder_delay_seconds_bucket{le="120.0"}', values: 0+1x30 30+1x9}
    promql_expr_test:
      - {expr: *others, eval_time: 30m, exp_samples: []}
      - expr: *others
        eval_time: 33m
        exp_samples: [{labels: '{alertname="CrosspollRemindersLate"}', value: 1}]

  - name: a timer that stays overdue fires, and one that catches up does not
    interval: 1m
    input_series:
      - {series: 'crosspoll_timer_overdue_seconds{service="predictor"}', values: 0+60x6}
      - {series: 'crosspoll_timer_overdue_seconds{service="collector"}', values: 0x4 150 150}
    promql_expr_test:
      - expr: *others
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="CrosspollTimersOverdue", service="predictor"}', value: 1}

  - name: lasting lag fires, and a burst does not
    interval: 1m
    input_series:
      - {series: 'crosspoll_lag_events{service="safety"}', values: 2000x6}
      - {series: 'crosspoll_lag_events{service="router"}', values: 0x3 9000 5000 2000}
    promql_expr_test:
      - expr: *others
        eval_time: 6m
        exp_samples: [{labels: '{alertname="CrosspollLagging", service="safety"}', value: 1}]

  - name: a user parked for five minutes fires once, however many replicas report it
    interval: 1m
    input_series:
      - {series: 'crosspoll_parked_age_seconds{service="router", instance="a"}', values: 0+60x6}
      - {series: 'crosspoll_parked_age_seconds{service="router", instance="b"}', values: 0+60x6}
    promql_expr_test:
      - {expr: *others, eval_time: 5m, exp_samples: []}
      - expr: *others
        eval_time: 6m
        exp_samples: [{labels: '{alertname="CrosspollUserParked", service="router"}', value: 1}]

  - name: a source that stays stale fires
    interval: 1m
    input_series:
      - {series: 'crosspoll_sources{health="fresh"}', values: 9x40}
      - {series: 'crosspoll_sources{health="stale"}', values: 0x19 1x20}
    promql_expr_test:
      - {expr: *others, eval_time: 30m, exp_samples: []}
      - expr: *others
        eval_time: 36m
        exp_samples: [{labels: '{alertname="CrosspollSourcesStale"}', value: 1}]

  - name: an outside service that always fails fires, and not one that is flaky, spent or a page
    interval: 1m
    input_series:
      - {series: 'crosspoll_outside_calls_total{outside="tavily", outcome="failed"}', values: 0+1x15}
      - {series: 'crosspoll_outside_calls_total{outside="jina", outcome="timeout"}', values: 0+1x15}
      - {series: 'crosspoll_outside_calls_total{outside="jina", outcome="fetched"}', values: 0+1x15}
      - {series: 'crosspoll_outside_calls_total{outside="newsapi", outcome="limited"}', values: 0+1x15}
      - {series: 'crosspoll_outside_calls_total{outside="page", outcome="failed"}', values: 0+1x15}
    promql_expr_test:
      - {expr: *others, eval_time: 8m, exp_samples: []}
      - expr: count by (alertname, outside) (ALERTS{alertstate="firing", alertname!~".*Down"})
        eval_time: 12m
        exp_samples: [{labels: '{alertname="CrosspollOutsideFailing", outside="tavily"}', value: 1}]

  - name: a provider that always fails fires, and not one that is flaky or over budget
    interval: 1m
    input_series:
      - {series: 'crosspoll_model_attempts_total{provider="openai", outcome="bad_key"}', values: 0+1x20}
      - {series: 'crosspoll_model_attempts_total{provider="ollama", outcome="timeout"}', values: 0+1x20}
      - {series: 'crosspoll_model_attempts_total{provider="ollama", outcome="ok"}', values: 0+1x20}
      - {series: 'crosspoll_model_attempts_total{provider="anthropic", outcome="over_budget"}', values: 0+1x20}
    promql_expr_test:
      - {expr: *others, eval_time: 4m, exp_samples: []}
      - expr: count by (alertname, provider) (ALERTS{alertstate="firing", alertname!="CrosspollServiceDown"})
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="CrosspollModelFailing", provider="openai"}', value: 1}

  - name: spending fires near the cap, however many replicas report it
    interval: 1m
    input_series:
      - {series: 'crosspoll_month_cap_micro_usd{instance="a"}', values: 100x20}
      - {series: 'crosspoll_month_cap_micro_usd{instance="b"}', values: 100x20}
      - {series: 'crosspoll_month_spent_micro_usd{instance="a"}', values: 70+2x20}
    promql_expr_test:
      - {expr: *others, eval_time: 4m, exp_samples: []}
      - expr: count by (alertname) (ALERTS{alertstate="firing", alertname!="CrosspollServiceDown"})
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="CrosspollSpendCapNear"}', value: 1}

  - name: a local model that stays away fires
    interval: 1m
    input_series:
      - {series: 'crosspoll_local_model_up{model="a"}', values: 0x20}
      - {series: 'crosspoll_local_model_up{model="b"}', values: 0x10 1x9}
    promql_expr_test:
      - {expr: *others, eval_time: 4m, exp_samples: []}
      - expr: count by (alertname, model) (ALERTS{alertstate="firing", alertname!="CrosspollServiceDown"})
        eval_time: 18m
        exp_samples:
          - {labels: '{alertname="CrosspollLocalModelDown", model="a"}', value: 1}

  - name: a pack fires if it is not loaded or always fails
    interval: 1m
    input_series:
      - {series: 'crosspoll_pack_up{pack="law"}', values: 0x20}
      - {series: 'crosspoll_pack_up{pack="general"}', values: 1x20}
      - {series: 'crosspoll_pack_calls_total{pack="finance", outcome="failed"}', values: 0+1x20}
      - {series: 'crosspoll_pack_calls_total{pack="general", outcome="failed"}', values: 0+1x20}
      - {series: 'crosspoll_pack_calls_total{pack="general", outcome="ok"}', values: 0+1x20}
    promql_expr_test:
      - {expr: *others, eval_time: 4m, exp_samples: []}
      - expr: count by (alertname, pack) (ALERTS{alertstate="firing", alertname!="CrosspollServiceDown"})
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="CrosspollPackBroken", pack="law"}', value: 1}
          - {labels: '{alertname="CrosspollPackBroken", pack="finance"}', value: 1}

  - name: slow work and learning fire only where none succeeds
    interval: 1m
    input_series:
      - {series: 'crosspoll_jobs_total{service="dpo_exporter", outcome="failed"}', values: 0+1x20}
      - {series: 'crosspoll_jobs_total{service="analyst", outcome="failed"}', values: 0+1x20}
      - {series: 'crosspoll_jobs_total{service="analyst", outcome="done"}', values: 0+1x20}
      - {series: 'crosspoll_learning_runs_total{task="skills", outcome="timed_out"}', values: 0+1x20}
      - {series: 'crosspoll_learning_runs_total{task="cleanup", outcome="failed"}', values: 0+1x20}
      - {series: 'crosspoll_learning_runs_total{task="cleanup", outcome="done"}', values: 0+1x20}
    promql_expr_test:
      - {expr: *others, eval_time: 4m, exp_samples: []}
      - expr: count by (alertname, service, task) (ALERTS{alertstate="firing", alertname!="CrosspollServiceDown"})
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="CrosspollWorkFailing", service="dpo_exporter"}', value: 1}
          - {labels: '{alertname="CrosspollLearningFailing", task="skills"}', value: 1}

  - name: the API fires when its own failures last
    interval: 1m
    input_series:
      - {series: 'crosspoll_api_requests_total{status="2xx"}', values: 0+10x20}
      - {series: 'crosspoll_api_requests_total{status="5xx"}', values: 0+1x20}
    promql_expr_test:
      - {expr: *others, eval_time: 4m, exp_samples: []}
      - expr: count by (alertname) (ALERTS{alertstate="firing", alertname!="CrosspollServiceDown"})
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="CrosspollApiFailing"}', value: 1}
