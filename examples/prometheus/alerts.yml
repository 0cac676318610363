# Alert rules for Tidemark's metrics. The thresholds are a starting point. See docs/metrics.md.
groups:
  - name: tidemark-client
    rules:
      - alert: TidemarkPartitionStalled
        expr: max without (cause) (tidemark_consumer_stalled) > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "Group {{ $labels.group }} does not advance on {{ $labels.topic }}-{{ $labels.partition }}."
          description: "`tidemark lag` names the record that blocks it, and the log of the consumer gives the cause."

      - alert: TidemarkRecordsOld
        # A record in a retry topic waits on purpose.
        expr: tidemark_consumer_record_age_seconds{topic!~".+\\.retry\\.[0-9]+"} > 300
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Group {{ $labels.group }} is {{ $value | humanizeDuration }} behind on {{ $labels.topic }}-{{ $labels.partition }}."

      - alert: TidemarkConsumerStopped
        expr: increase(tidemark_consumer_fatal_errors_total[15m]) > 0
        labels:
          severity: critical
        annotations:
          summary: "An error has stopped a consumer of group {{ $labels.group }}."

      - alert: TidemarkHandlersFailing
        expr: |
          sum by (job, group) (rate(tidemark_consumer_handler_failures_total[5m]))
            > 0.05 * (
              sum by (job, group) (rate(tidemark_consumer_handler_failures_total[5m]))
              + sum by (job, group) (rate(tidemark_consumer_handled_records_total{outcome="succeeded"}[5m]))
            )
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "More than 5% of the deliveries in group {{ $labels.group }} fail."

      - alert: TidemarkCommitsFailing
        expr: |
          increase(tidemark_consumer_commit_failures_total[5m]) > 0
            and increase(tidemark_consumer_commits_total[5m]) == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "A consumer of group {{ $labels.group }} cannot commit, so its work will be repeated."

      - alert: TidemarkRebalancingOften
        expr: increase(tidemark_consumer_rebalances_total[15m]) > 10
        labels:
          severity: warning
        annotations:
          summary: "Group {{ $labels.group }} keeps rebalancing."

      - alert: TidemarkSendsFailing
        expr: increase(tidemark_producer_failed_records_total[5m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "Sends of client {{ $labels.client_id }} fail."

  - name: tidemark-exporter
    rules:
      - alert: TidemarkGroupStuck
        expr: |
          tidemark_group_oldest_unfinished_offset == tidemark_group_oldest_unfinished_offset offset 5m
            and ignoring (topic, partition) tidemark_group_active_members > 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: 'Group {{ $labels.group }} has stood at offset {{ $value | printf "%.0f" }} of {{ $labels.topic }}-{{ $labels.partition }} for five minutes.'

      - alert: TidemarkGroupBehind
        expr: |
          max without (topic, partition) (tidemark_group_record_age_seconds) > 300
            and tidemark_group_active_members > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Group {{ $labels.group }} is {{ $value | humanizeDuration }} behind."

      - alert: TidemarkGroupWithoutMembers
        expr: |
          sum without (topic, partition) (tidemark_group_remaining_records) > 0
            and tidemark_group_active_members == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "Group {{ $labels.group }} has work left and no members."

      - alert: TidemarkRetriesOverdue
        expr: tidemark_group_retry_overdue_seconds > 300
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "A retry of group {{ $labels.group }} is {{ $value | humanizeDuration }} overdue."

      - alert: TidemarkDeadLetters
        expr: tidemark_group_dead_letters > 0
        labels:
          severity: warning
        annotations:
          summary: "Group {{ $labels.group }} has {{ $value }} dead letters that wait."

      - alert: TidemarkExporterFailing
        expr: tidemark_exporter_up == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The exporter cannot read every group, so their alerts cannot fire. Its log gives the reason."
