# promtool test rules alerts.test.yaml
rule_files: [alerts.yaml]
evaluation_interval: 1m

tests:
  - name: a failed commit fires at once, and ends five minutes later
    interval: 1m
    input_series:
      - { series: 'octroi_record_failures_total{job="octroi",instance="a"}', values: 0x4 1x10 }
    alert_rule_test:
      - { alertname: OctroiRecordFailing, eval_time: 4m }
      - alertname: OctroiRecordFailing
        eval_time: 5m
        exp_alerts:
          - exp_labels: { severity: critical, job: octroi, instance: a }
            exp_annotations:
              summary: a can't commit to the record, so calls are being denied. Check PostgreSQL.
      - { alertname: OctroiRecordFailing, eval_time: 11m }

  - name: a replica that stays unready or down fires, and a restart does not
    interval: 1m
    input_series:
      - { series: 'octroi_ready{job="octroi",instance="a"}', values: 1 0 1 1 0x5 }
      - { series: 'up{job="octroi",instance="b"}', values: 1 0 1 1 0x5 }
    alert_rule_test:
      - { alertname: OctroiNotReady, eval_time: 5m }
      - alertname: OctroiNotReady
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: critical, job: octroi, instance: a }
            exp_annotations:
              summary: a is down, has lost its database or has no bundle. Its /readyz says which.
          - exp_labels: { severity: critical, job: octroi, instance: b }
            exp_annotations:
              summary: b is down, has lost its database or has no bundle. Its /readyz says which.

  - name: a replica that is left behind fires, until it catches up
    interval: 1m
    input_series:
      - { series: 'octroi_active_revision{job="octroi",instance="a",revision="r2"}', values: 1x10 }
      - { series: 'octroi_active_revision{job="octroi",instance="b",revision="r1"}', values: 1x4 stale }
      - { series: 'octroi_active_revision{job="octroi",instance="b",revision="r2"}', values: _x5 1x5 }
    alert_rule_test:
      - { alertname: OctroiRevisionsDiffer, eval_time: 1m }
      - alertname: OctroiRevisionsDiffer
        eval_time: 3m
        exp_alerts:
          - exp_labels: { severity: warning, job: octroi }
            exp_annotations:
              summary: Replicas run 2 different revisions. `octroi bundle list` shows which; check their trusted keys.
      - { alertname: OctroiRevisionsDiffer, eval_time: 6m }

  - name: denies fire when they leap or are new, and not when they are steady or few
    interval: 1m
    input_series:
      - { series: 'octroi_decisions_total{job="leaping",result="deny"}', values: 0+10x70 800+100x10 }
      - { series: 'octroi_decisions_total{job="new",result="deny"}', values: _x73 1+100x10 }
      - { series: 'octroi_decisions_total{job="steady",result="deny"}', values: 0+100x80 }
      - { series: 'octroi_decisions_total{job="few",result="deny"}', values: 0x70 2+2x10 }
      - { series: 'octroi_decisions_total{job="few",result="allow"}', values: 0x70 500+500x10 }
    alert_rule_test:
      - { alertname: OctroiDenySpike, eval_time: 70m }
      - alertname: OctroiDenySpike
        eval_time: 76m
        exp_alerts:
          - exp_labels: { severity: warning, job: leaping }
            exp_annotations: &spike
              summary: Denies have tripled. The console's overview shows the tools and reasons.
          - exp_labels: { severity: warning, job: new }
            exp_annotations: *spike

  - name: one canary fires
    interval: 1m
    input_series:
      - { series: 'octroi_canary_hits_total{job="octroi",instance="a"}', values: 0x4 1x20 }
    alert_rule_test:
      - { alertname: OctroiCanarySeen, eval_time: 4m }
      - alertname: OctroiCanarySeen
        eval_time: 5m
        exp_alerts:
          - exp_labels: { severity: critical, job: octroi, instance: a }
            exp_annotations:
              summary: A call or a result held a canary, which a masked. Find the call in the record.

  - name: approvals that keep waiting fire once for all replicas
    interval: 1m
    input_series:
      - { series: 'octroi_approvals_pending{job="octroi",instance="a"}', values: 2x9 0 2x20 }
      - { series: 'octroi_approvals_pending{job="octroi",instance="b"}', values: 2x9 0 2x20 }
    alert_rule_test:
      - { alertname: OctroiApprovalsWaiting, eval_time: 20m }
      - alertname: OctroiApprovalsWaiting
        eval_time: 27m
        exp_alerts:
          - exp_labels: { severity: warning, job: octroi }
            exp_annotations:
              summary: The queue of approvals has not been empty for 15 minutes. `octroi approval list` shows it.
