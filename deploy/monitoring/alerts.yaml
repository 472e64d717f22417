# What a user would feel. Each alert has a section of the same name in docs/runbook.md.
groups:
  - name: crosspoll-reminders
    rules:
      - record: crosspoll:reminders:total
        labels: {fate: late}
        expr: >-
          crosspoll_reminder_delay_seconds_count
          - ignoring (le) crosspoll_reminder_delay_seconds_bucket{le="120.0"}

      - record: crosspoll:reminders:total
        labels: {fate: missed}
        expr: sum without (verdict, reason) (crosspoll_verdicts_total{reason="missed"})

      - record: crosspoll:reminders:total
        labels: {fate: lapsed}
        expr: crosspoll_cards_lapsed_total

      # After an outage, a new pod counts its misses before it is first scraped. `increase` would
      # never see those, so a series that is new counts in full.
      - record: crosspoll:reminders:increase15m
        expr: >-
          sum by (fate) (
            (crosspoll:reminders:total unless last_over_time(crosspoll:reminders:total[1h] offset 15m))
            or increase(crosspoll:reminders:total[15m])
          )

      - alert: CrosspollRemindersMissed
        expr: sum(crosspoll:reminders:increase15m{fate=~"missed|lapsed"}) > 0
        labels: {severity: critical}
        annotations:
          summary: Cards expired before they could be sent.
          runbook: docs/runbook.md#crosspollremindersmissed

      - alert: CrosspollRemindersLate
        expr: crosspoll:reminders:increase15m{fate="late"} > 0
        labels: {severity: warning}
        annotations:
          summary: Reminders were over two minutes late.
          runbook: docs/runbook.md#crosspollreminderslate

      - alert: CrosspollTimersOverdue
        expr: max by (service) (crosspoll_timer_overdue_seconds) > 120
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Something that {{ $labels.service }} should have done by now is still waiting.
          runbook: docs/runbook.md#crosspolltimersoverdue

  - name: crosspoll-services
    rules:
      # By name, because a service that never started has no series to compare.
      - alert: CrosspollServiceDown
        expr: >-
          absent(crosspoll_partitions_owned{service="collector"})
          or absent(crosspoll_partitions_owned{service="predictor"})
          or absent(crosspoll_partitions_owned{service="safety"})
          or absent(crosspoll_partitions_owned{service="router"})
          or absent(crosspoll_partitions_owned{service="feedback"})
          or absent(crosspoll_partitions_owned{service="preferences"})
          or absent(crosspoll_partitions_owned{service="dpo_exporter"})
          or absent(crosspoll_partitions_owned{service="analyst"})
          or absent(crosspoll_partitions_owned{service="knowledge"})
          or absent(crosspoll_partitions_owned{service="domain_pack"})
          or absent(crosspoll_partitions_owned{service="learning_scheduler"})
          or absent(crosspoll_partitions_owned{service="gateway"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica of {{ $labels.service }} answers.
          runbook: docs/runbook.md#crosspollservicedown

      # A loop that keeps starting over holds its partitions for a moment each time.
      - alert: CrosspollServiceStalled
        expr: >-
          sum by (service) (crosspoll_partitions_owned) < 16
          or sum by (service) (increase(crosspoll_loop_restarts_total[2m])) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.service }} is running, but is not handling every user's events."
          runbook: docs/runbook.md#crosspollservicestalled

      - alert: CrosspollServerDown
        # Cards flow without Redis. An idle service may not notice that it lacks the other two.
        expr: max by (server) (crosspoll_server_up{server!="redis"}) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No service gets an answer from {{ $labels.server }}, so no card is sent."
          runbook: docs/runbook.md#crosspollserverdown

      - alert: CrosspollLagging
        expr: max by (service) (crosspoll_lag_events) > 1000
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.service }} is over 1,000 events behind the log."
          runbook: docs/runbook.md#crosspolllagging

      - alert: CrosspollUserParked
        expr: max by (service) (crosspoll_parked_age_seconds) > 300
        labels: {severity: critical}
        annotations:
          summary: A user has been stuck behind a bad event in {{ $labels.service }} for five minutes.
          runbook: docs/runbook.md#crosspolluserparked

      - alert: CrosspollSourcesStale
        expr: max(crosspoll_sources{health="stale"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Calendars or task lists cannot be read, so cards come from old copies.
          runbook: docs/runbook.md#crosspollsourcesstale

      # A page that fails is its site's affair, and a spent allowance mends itself.
      - alert: CrosspollOutsideFailing
        expr: >-
          sum by (outside) (increase(crosspoll_outside_calls_total{outside!="page", outcome=~"failed|timeout"}[1h])) >= 5
          unless sum by (outside) (increase(crosspoll_outside_calls_total{outcome=~"fetched"}[1h])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Every call to {{ $labels.outside }} fails, so answers go without it.
          runbook: docs/runbook.md#crosspolloutsidefailing

      - alert: CrosspollModelFailing
        expr: >-
          sum by (provider) (increase(crosspoll_model_attempts_total{outcome=~"bad_key|no_credit|rate_limited|unavailable|timeout|unparsable"}[1h])) >= 5
          unless sum by (provider) (increase(crosspoll_model_attempts_total{outcome=~"ok"}[1h])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Every call to {{ $labels.provider }} fails, so the twin and answers go without it.
          runbook: docs/runbook.md#crosspollmodelfailing

      - alert: CrosspollSpendCapNear
        expr: max(crosspoll_month_spent_micro_usd) > 0.8 * max(crosspoll_month_cap_micro_usd)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Four fifths of this month's cap on models are spent.
          runbook: docs/runbook.md#crosspollspendcapnear

      - alert: CrosspollLocalModelDown
        expr: min by (model) (crosspoll_local_model_up) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.model }} cannot be loaded, so texts are matched by their words alone."
          runbook: docs/runbook.md#crosspolllocalmodeldown

      - alert: CrosspollPackBroken
        expr: >-
          min by (pack) (crosspoll_pack_up) == 0
          or sum by (pack) (increase(crosspoll_pack_calls_total{outcome=~"failed"}[1h])) >= 5
          unless sum by (pack) (increase(crosspoll_pack_calls_total{outcome=~"ok"}[1h])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.pack }} pack does not work, so answers go without it.
          runbook: docs/runbook.md#crosspollpackbroken

      - alert: CrosspollWorkFailing
        expr: >-
          sum by (service) (increase(crosspoll_jobs_total{outcome=~"failed"}[30m])) >= 5
          unless sum by (service) (increase(crosspoll_jobs_total{outcome=~"done"}[30m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: All the slow work of {{ $labels.service }} fails.
          runbook: docs/runbook.md#crosspollworkfailing

      - alert: CrosspollLearningFailing
        expr: >-
          sum by (task) (increase(crosspoll_learning_runs_total{outcome=~"failed|timed_out"}[3d])) >= 2
          unless sum by (task) (increase(crosspoll_learning_runs_total{outcome=~"done"}[3d])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Every run of the learning task {{ $labels.task }} fails.
          runbook: docs/runbook.md#crosspolllearningfailing

      - alert: CrosspollApiFailing
        expr: >-
          sum(rate(crosspoll_api_requests_total{status=~"5xx"}[5m]))
          > 0.05 * sum(rate(crosspoll_api_requests_total[5m]))
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over one request in twenty to the API fails.
          runbook: docs/runbook.md#crosspollapifailing
