# Generated from dashboards/source/rules.yml and thresholds.yml by tools/dashboards.
# yamllint disable rule:line-length
# Recording rules, for the Fleet dashboard and for alerts.yml. dashboards/README.md describes each.
# The instance: rules keep every target label. The others keep job, and cluster where the targets have one.
groups:
  - name: mitigation_fleet
    interval: 1m
    rules:
      # Where staleness markers are lost, the old level lingers beside the new. Two would fail every join below.
      - record: instance:mitigation_level:info
        expr: topk without (kernel, microcode, cpu_model) (1, mitigation_epoch_info)
      - record: instance:mitigation_busy_cores:sum
        expr: |
          sum without (mode) (mitigation_cpu_ratio{mode!~"idle|iowait|steal"}) * mitigation_cpus_online
      - record: instance:mitigation_overhead_cores:sum
        expr: mitigation_overhead_ratio * instance:mitigation_busy_cores:sum

      - record: level:mitigation_hosts:count
        expr: count by (cluster, job, cpu_model, kernel, microcode) (instance:mitigation_level:info)
      - record: level:mitigation_hosts_with_figure:count
        expr: |
          count by (cluster, job, cpu_model, kernel, microcode) (
            instance:mitigation_level:info and ignoring (cpu_model, kernel, microcode) mitigation_overhead_ratio
          )
      # Only of the hosts that have a figure, so that an unknown cost does not dilute the share.
      - record: level:mitigation_busy_cores:sum
        expr: |
          sum by (cluster, job, cpu_model, kernel, microcode) (
            instance:mitigation_level:info * ignoring (cpu_model, kernel, microcode) group_left ()
            (instance:mitigation_busy_cores:sum and mitigation_overhead_ratio)
          )
      - record: level:mitigation_overhead_cores:sum
        expr: |
          sum by (cluster, job, cpu_model, kernel, microcode) (
            instance:mitigation_level:info * ignoring (cpu_model, kernel, microcode) group_left ()
            instance:mitigation_overhead_cores:sum
          )
      # The hosts share one model, so their errors do not cancel, and the intervals' ends add up.
      - record: level:mitigation_overhead_low_cores:sum
        expr: |
          sum by (cluster, job, cpu_model, kernel, microcode) (
            instance:mitigation_level:info * ignoring (cpu_model, kernel, microcode) group_left ()
            (mitigation_overhead_low_ratio * instance:mitigation_busy_cores:sum)
          )
      - record: level:mitigation_overhead_high_cores:sum
        expr: |
          sum by (cluster, job, cpu_model, kernel, microcode) (
            instance:mitigation_level:info * ignoring (cpu_model, kernel, microcode) group_left ()
            (mitigation_overhead_high_ratio * instance:mitigation_busy_cores:sum)
          )
      - record: level:mitigation_patch_timestamp_seconds:min
        expr: |
          min by (cluster, job, cpu_model, kernel, microcode) (
            instance:mitigation_level:info * ignoring (cpu_model, kernel, microcode) group_left ()
            mitigation_patch_timestamp_seconds
          )

  # The Fleet dashboard's month, from 720 samples a host. Any label of the host's or of its patch level can group it.
  - name: mitigation_hours
    interval: 1h
    rules:
      - record: instance:mitigation_overhead_cores:avg1h
        expr: |
          instance:mitigation_level:info * ignoring (cpu_model, kernel, microcode) group_left () (
            sum without (mechanism) (rate(mitigation_overhead_cpu_seconds_total[1h]))
            and last_over_time(mitigation_overhead_ratio[1h])
          )
      - record: instance:mitigation_overhead_low_cores:avg1h
        expr: |
          instance:mitigation_level:info * ignoring (cpu_model, kernel, microcode) group_left () (
            rate(mitigation_overhead_low_cpu_seconds_total[1h])
            and last_over_time(mitigation_overhead_ratio[1h])
          )
      - record: instance:mitigation_overhead_high_cores:avg1h
        expr: |
          instance:mitigation_level:info * ignoring (cpu_model, kernel, microcode) group_left () (
            rate(mitigation_overhead_high_cpu_seconds_total[1h])
            and last_over_time(mitigation_overhead_ratio[1h])
          )
      # Its samples also count the hours that the month has so far.
      - record: job:mitigation_hosts:count
        expr: sum by (cluster, job) (level:mitigation_hosts:count)
      # A host that ran for half of those hours counts for half.
      - record: instance:mitigation_overhead_cores:avg30d
        expr: |
          sum_over_time(instance:mitigation_overhead_cores:avg1h[30d])
          / scalar(max(count_over_time(job:mitigation_hosts:count[30d])))
      - record: instance:mitigation_overhead_low_cores:avg30d
        expr: |
          sum_over_time(instance:mitigation_overhead_low_cores:avg1h[30d])
          / scalar(max(count_over_time(job:mitigation_hosts:count[30d])))
      - record: instance:mitigation_overhead_high_cores:avg30d
        expr: |
          sum_over_time(instance:mitigation_overhead_high_cores:avg1h[30d])
          / scalar(max(count_over_time(job:mitigation_hosts:count[30d])))

  # Coarse, so that an alert reads 96 samples for a day and not 5,760.
  - name: mitigation_baselines
    interval: 15m
    rules:
      - record: instance:mitigation_system_ratio:avg15m
        expr: sum without (mode) (avg_over_time(mitigation_cpu_ratio{mode=~"system|irq|softirq"}[15m]))
      - record: instance:mitigation_load:avg15m
        labels: {load: user}
        expr: sum without (mode) (avg_over_time(mitigation_cpu_ratio{mode=~"user|nice|guest|guest_nice"}[15m]))
      - record: instance:mitigation_load:avg15m
        labels: {load: work}
        expr: max without (source, server, unit) (avg_over_time(mitigation_work_per_second[15m]))
      - record: instance:mitigation_syscall_cost:avg15m
        labels: {unit: cycles}
        expr: avg_over_time(mitigation_probe_quiet_cycles{probe="syscall"}[15m])
      - record: instance:mitigation_syscall_cost:avg15m
        labels: {unit: ns}
        expr: |
          1e9 * avg_over_time(mitigation_probe_quiet_seconds{probe="syscall"}[15m])
          unless avg_over_time(mitigation_probe_quiet_cycles{probe="syscall"}[15m])

  # The patched hosts of a job against its others, over the same hours. dashboards/README.md has the method.
  # They can warn of a cost, but cannot rule one out.
  - name: mitigation_waves
    interval: 15m
    rules:
      - record: day:mitigation_controls:count
        expr: |
          count by (cluster, job, signal, day) (
            last_over_time(mitigation_cost_step_ratio{patched="false", steady="true"}[15m])
          ) >= 3
      - record: day:mitigation_controls_step:median
        expr: |
          quantile by (cluster, job, signal, day) (
            0.5, last_over_time(mitigation_cost_step_ratio{patched="false", steady="true"}[15m])
          ) and day:mitigation_controls:count
      - record: day:mitigation_controls_step:iqr
        expr: |
          quantile by (cluster, job, signal, day) (
            0.75, last_over_time(mitigation_cost_step_ratio{patched="false", steady="true"}[15m])
          ) - quantile by (cluster, job, signal, day) (
            0.25, last_over_time(mitigation_cost_step_ratio{patched="false", steady="true"}[15m])
          )
      - record: instance:mitigation_controls_step:ratio
        expr: |
          max without (day, patched, steady) (
            0 * last_over_time(mitigation_cost_step_ratio{patched="true", signal!="plain_cpu"}[15m])
            + on (cluster, job, signal, day) group_left () day:mitigation_controls_step:median
          )
      # After 3 days, when the host has a whole day of data since it settled.
      - record: instance:mitigation_net_step:ratio
        expr: |
          max without (patched, steady) (
            (1 + last_over_time(mitigation_cost_step_ratio{patched="true", steady="true"}[15m]))
            / on (cluster, job, signal, day) group_left () (1 + day:mitigation_controls_step:median) - 1
          )
          and ignoring (signal, day)
          time() - last_over_time(mitigation_patch_timestamp_seconds[15m]) > 3 * 86400
      - record: job:mitigation_wave_hosts:count
        expr: count by (cluster, job, signal) (instance:mitigation_net_step:ratio) >= 3
      - record: job:mitigation_wave_change:ratio
        expr: |
          quantile by (cluster, job, signal) (0.5, instance:mitigation_net_step:ratio)
          and job:mitigation_wave_hosts:count
      # A median's standard error is 0.93 of the range between the quartiles, over the root of the count. This is about
      # two of them, by the side that scatters more.
      - record: job:mitigation_wave_margin:ratio
        expr: |
          2 * clamp_min(max by (cluster, job, signal) (
            (day:mitigation_controls_step:iqr and on (cluster, job, signal, day) instance:mitigation_net_step:ratio)
            or quantile by (cluster, job, signal) (0.75, instance:mitigation_net_step:ratio)
            - quantile by (cluster, job, signal) (0.25, instance:mitigation_net_step:ratio)
          ), 0.02) * sqrt(
            1 / job:mitigation_wave_hosts:count + 1 / avg by (cluster, job, signal) (
              day:mitigation_controls:count and on (cluster, job, signal, day) instance:mitigation_net_step:ratio
            )
          )
      # Only all CPU time warns. Where user time stands in for the load, the plain CPU time must have risen too.
      - record: job:mitigation_wave_harm:ratio
        expr: |
          job:mitigation_wave_change:ratio{signal="cpu"} > job:mitigation_wave_margin:ratio >= 0.03
          unless ignoring (signal) job:mitigation_wave_change:ratio{signal="plain_cpu"} < 0.03

      # A large cost needs neither days nor the median host, so the rest count the hosts that have one. A host's step
      # appears four hours after its patch.
      - record: instance:mitigation_net_step_so_far:ratio
        expr: |
          min without (signal, patched, steady) (
            (1 + last_over_time(mitigation_cost_step_ratio{signal=~".*cpu", patched="true", steady="true"}[15m]))
            / on (cluster, job, signal, day) group_left () (1 + day:mitigation_controls_step:median) - 1
          )
      - record: day:mitigation_hurt_limit:ratio
        expr: clamp_min(2 * day:mitigation_controls_step:iqr{signal="cpu"}, 0.15)
      - record: day:mitigation_controls_over_limit:ratio
        expr: |
          sum by (cluster, job, signal, day) (
            last_over_time(mitigation_cost_step_ratio{signal="cpu", patched="false", steady="true"}[15m])
            > bool on (cluster, job, signal, day) group_left ()
            (1 + day:mitigation_controls_step:median) * (1 + day:mitigation_hurt_limit:ratio) - 1
          ) / day:mitigation_controls:count
      - record: instance:mitigation_hurt_step:ratio
        expr: |
          instance:mitigation_net_step_so_far:ratio
          > on (cluster, job, day) group_left () day:mitigation_hurt_limit:ratio
      - record: job:mitigation_wave_hosts_so_far:count
        expr: count by (cluster, job) (instance:mitigation_net_step_so_far:ratio) >= 3
      # Hosts leap with no patch too, so it is absent unless far more of them did than of the controls.
      - record: job:mitigation_wave_hurt_hosts:count
        expr: |
          count by (cluster, job) (instance:mitigation_hurt_step:ratio) >= 3
          > sum by (cluster, job) (
            0 * instance:mitigation_net_step_so_far:ratio
            + on (cluster, job, day) group_left () (0.15 + 2 * day:mitigation_controls_over_limit:ratio)
          )
      - record: job:mitigation_wave_hurt_change:ratio
        expr: |
          quantile by (cluster, job) (0.5, instance:mitigation_hurt_step:ratio)
          and job:mitigation_wave_hurt_hosts:count
