# Each job is taken to be one service: the replicas that share a database.
groups:
  - name: octroi
    rules:
      - alert: OctroiRecordFailing
        expr: increase(octroi_record_failures_total[5m]) > 0
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} can't commit to the record, so calls are being denied. Check PostgreSQL."

      - alert: OctroiNotReady
        expr: octroi_ready == 0 or up{job="octroi"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} is down, has lost its database or has no bundle. Its /readyz says which."

      - alert: OctroiRevisionsDiffer
        expr: count by (job) (count by (job, revision) (octroi_active_revision)) > 1
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "Replicas run {{ $value }} different revisions. `octroi bundle list` shows which; check their trusted keys."

      # At least 30 denies in five minutes, and three times the rate of the hour before.
      - alert: OctroiDenySpike
        expr: |
          sum by (job) (increase(octroi_decisions_total{result="deny"}[5m])) >= 30
          unless
          sum by (job) (rate(octroi_decisions_total{result="deny"}[5m]))
            < 3 * sum by (job) (rate(octroi_decisions_total{result="deny"}[1h] offset 5m))
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "Denies have tripled. The console's overview shows the tools and reasons."

      - alert: OctroiCanarySeen
        expr: increase(octroi_canary_hits_total[15m]) > 0
        labels: { severity: critical }
        annotations:
          summary: "A call or a result held a canary, which {{ $labels.instance }} masked. Find the call in the record."

      # Every replica reports the same count.
      - alert: OctroiApprovalsWaiting
        expr: max by (job) (octroi_approvals_pending) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "The queue of approvals has not been empty for 15 minutes. `octroi approval list` shows it."
