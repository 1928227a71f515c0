# Run with `promtool test rules alerts.test.yaml`. Each series has one value a minute.
rule_files:
  - alerts.yaml

tests:
  - name: a rise is reported while it lasts
    interval: 1m
    input_series:
      - series: tutela_errors_rising{role="rover"}
        values: 0 0 1 1 0
      - series: tutela_new_situations_rising{role="rover"}
        values: 0 1 0 0 0
    alert_rule_test:
      - { eval_time: 1m, alertname: TutelaErrorsRising }
      - eval_time: 2m
        alertname: TutelaErrorsRising
        exp_alerts:
          - exp_labels: { role: rover, severity: critical }
            exp_annotations:
              summary: Robots of the role rover are wrong more often than before
              description: Look at the newest lessons and imports, and answer more checks.
      - { eval_time: 4m, alertname: TutelaErrorsRising }
      - eval_time: 1m
        alertname: TutelaNewSituationsRising
        exp_alerts:
          - exp_labels: { role: rover, severity: warning }
            exp_annotations:
              summary: Robots of the role rover meet new situations after a quiet time
              description: Their surroundings or a sensor may have changed. Look at their questions.
      - { eval_time: 2m, alertname: TutelaNewSituationsRising }

  - name: only robots that wait with no teacher are left waiting
    interval: 1m
    input_series:
      - { series: 'tutela_waiting_share{role="left"}', values: 0.001+0x10 }
      - { series: 'tutela_autonomy{role="left"}', values: 0.999+0x10 }
      - { series: 'tutela_lessons{role="left"}', values: 16+0x10 }
      - { series: 'tutela_waiting_share{role="taught"}', values: 0.8+0x10 }
      - { series: 'tutela_autonomy{role="taught"}', values: 0.2+0x10 }
      - { series: 'tutela_lessons{role="taught"}', values: 0+20x10 }
      - { series: 'tutela_waiting_share{role="between_trials"}', values: 0.02+0x10 }
      - { series: 'tutela_autonomy{role="between_trials"}', values: 1+0x10 }
      - { series: 'tutela_lessons{role="between_trials"}', values: 0+0x10 }
    alert_rule_test:
      - { eval_time: 4m, alertname: TutelaRobotsLeftWaiting }
      - eval_time: 8m
        alertname: TutelaRobotsLeftWaiting
        exp_alerts:
          - exp_labels: { role: left, severity: warning }
            exp_annotations:
              summary: Robots of the role left wait, and nobody teaches them
              description: They spend 0.1% of their time waiting.

  - name: a robot that restarts is not reported, and one that stays away is
    interval: 1m
    input_series:
      - series: tutela_robots{role="rover", status="offline"}
        values: 0 1 1 0 1+0x6
      - series: tutela_robots{role="rover", status="acting"}
        values: 3+0x10
    alert_rule_test:
      - { eval_time: 7m, alertname: TutelaRobotsOffline }
      - eval_time: 9m
        alertname: TutelaRobotsOffline
        exp_alerts:
          - exp_labels: { role: rover, status: offline, severity: warning }
            exp_annotations:
              summary: Robots of the role rover are offline
              description: Start them again, or retire those that are gone for good.
