# Alerts on a Tutela hub's /metrics. Name this file under `rule_files` in prometheus.yml.
groups:
  - name: tutela
    rules:
      - alert: TutelaErrorsRising
        expr: tutela_errors_rising == 1
        labels:
          severity: critical
        annotations:
          summary: Robots of the role {{ $labels.role }} are wrong more often than before
          description: Look at the newest lessons and imports, and answer more checks.

      - alert: TutelaNewSituationsRising
        expr: tutela_new_situations_rising == 1
        labels:
          severity: warning
        annotations:
          summary: Robots of the role {{ $labels.role }} meet new situations after a quiet time
          description: Their surroundings or a sensor may have changed. Look at their questions.

      # Robots that learn from rewards also wait between trials, which leaves their autonomy whole.
      # Robots that are being taught are not left waiting.
      - alert: TutelaRobotsLeftWaiting
        expr: >-
          tutela_waiting_share > 0 and tutela_autonomy < 1
          unless changes(tutela_lessons[3m]) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Robots of the role {{ $labels.role }} wait, and nobody teaches them
          description: They spend {{ $value | humanizePercentage }} of their time waiting.

      - alert: TutelaRobotsOffline
        expr: tutela_robots{status="offline"} > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Robots of the role {{ $labels.role }} are offline
          description: Start them again, or retire those that are gone for good.
