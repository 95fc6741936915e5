# Prometheus's alerting rules for a site that is scraped as the job `vto`.
groups:
  - name: vto
    rules:
      - alert: SiteNotAnswering
        expr: up{job="vto"} == 0
        for: 2m
      - alert: ServiceDown
        expr: vto_service_up == 0
        for: 1m
      - alert: RoleDown
        expr: vto_processes{state="up", role!="watch"} == 0
        for: 2m
      - alert: CamerasNotJudged
        expr: vto_cameras{state=~"faulty|strained"} > 0
        for: 1m
      - alert: QuestionsWaiting
        expr: vto_queue_oldest_seconds{queue="agent"} > 600
      - alert: JobsFailing
        expr: sum(increase(vto_job_seconds_count{outcome=~"failed|set_aside"}[30m])) > 3
      - alert: DiskLow
        expr: vto_disk_free_bytes / vto_disk_bytes < 0.1
        for: 10m
      - alert: BackupOld
        expr: time() - vto_backup_timestamp_seconds > 2 * 86400
