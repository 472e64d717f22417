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
