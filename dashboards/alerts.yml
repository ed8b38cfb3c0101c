# Generated from dashboards/source/alerts.yml and thresholds.yml by tools/dashboards.
# yamllint disable rule:line-length
# Alerts. They need rules.yml and Prometheus 2.42 or later. docs/alerts.md says what to do about each.
# keep_firing_for carries an alert through a reboot, and keeps it until Alertmanager next sends its group.
# Each runbook is where the Debian package puts it. docs/alerts.md says how to point it elsewhere.
groups:
  - name: mitigation_alerts
    interval: 1m
    rules:
      # Two lines say nothing of guests, so they are no baseline: itlb_multihit's until a guest runs, and l1tf's until
      # KVM is loaded. With SMT on, l1tf is partial with or without its cache flushes.
      - alert: MitigationLost
        expr: |
          mitigation_vulnerability_info{state="vulnerable"} and ignoring (state, status) (
            mitigation_vulnerability_info{state=~"mitigated|partial", status!~"KVM:.*VMX disabled"} offset 1h
            or mitigation_vulnerability_info{state=~"mitigated|partial", status!~"KVM:.*VMX disabled"} offset 1d
          )
          or mitigation_vulnerability_info{state="partial"} and ignoring (state, status) (
            mitigation_vulnerability_info{state="mitigated", status!="Mitigation: PTE Inversion"} offset 1h
            or mitigation_vulnerability_info{state="mitigated", status!="Mitigation: PTE Inversion"} offset 1d
          )
          or mitigation_vulnerability_info{status=~".*(VMX:|L1D) vulnerable.*"} and ignoring (state, status) (
            mitigation_vulnerability_info{status=~".*VMX:.*flush.*"} offset 1h
            or mitigation_vulnerability_info{status=~".*VMX:.*flush.*"} offset 1d
          )
        for: 10m
        keep_firing_for: 1h
        labels:
          severity: '{{ if eq $labels.state "vulnerable" }}critical{{ else }}warning{{ end }}'
        annotations:
          summary: A CPU flaw is less mitigated than it was
          description: >-
            {{ $labels.instance }}: {{ $labels.vulnerability }} is now {{ $labels.state }}. The kernel says
            "{{ $labels.status }}".
          first_step: >-
            Run `mitigation_exporter epochs` on the host, and look for a boot flag, a rollback, missing microcode or
            SMT.
          runbook: /usr/share/doc/mitigation-exporter/docs/alerts.md#mitigationlost

      - alert: MitigationProbesStale
        expr: count without (probe) (mitigation_probe_up unless mitigation_probe_age_seconds)
        for: 30m
        labels: {severity: info}
        annotations:
          summary: Probes have no current timing
          description: >-
            {{ $labels.instance }}: {{ $value }} of the probes have had no timing for over 30 minutes.
          first_step: >-
            Read the probe's error on the status page. If there is none, raise --probe.budget or remove any CPU quota.
          runbook: /usr/share/doc/mitigation-exporter/docs/alerts.md#mitigationprobesstale

      - alert: MitigationCollectorDown
        expr: |
          mitigation_collector_up == 0
          or label_replace(mitigation_profiler_up == 0, "collector", "profiler", "", "")
          or label_replace(mitigation_history_up == 0, "collector", "history", "", "")
        for: 30m
        keep_firing_for: 1h
        labels: {severity: warning}
        annotations:
          summary: A part of the exporter is failing
          description: >-
            {{ $labels.instance }}: {{ $labels.collector }}{{ with $labels.server }}:{{ . }}{{ end }} has failed for
            over 30 minutes. The status page gives the cause.
          first_step: >-
            Read the cause on the exporter's status page or in its log.
          runbook: /usr/share/doc/mitigation-exporter/docs/alerts.md#mitigationcollectordown

      - alert: MitigationReloadFailed
        expr: mitigation_config_last_reload_successful == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The exporter cannot read its changed settings
          description: >-
            {{ $labels.instance }}: the {{ $labels.config }} settings could not be read again, so the old ones are still
            in force. The status page gives the cause.
          first_step: >-
            Read the cause in the exporter's log, mend the file, and run `systemctl reload mitigation_exporter`.
          runbook: /usr/share/doc/mitigation-exporter/docs/alerts.md#mitigationreloadfailed

      # Whatever its job, a target that had our metrics in the last day is ours.
      - alert: MitigationExporterDown
        expr: |
          up == 0 and last_over_time(instance:mitigation_system_ratio:avg15m[1d]) or up{job="mitigation"} == 0
        for: 20m
        keep_firing_for: 1h
        labels: {severity: warning}
        annotations:
          summary: The exporter does not answer
          description: >-
            {{ $labels.instance }} has not answered for over 20 minutes.
          first_step: >-
            Run `systemctl status mitigation_exporter` on the host, or look at the exporter's pod.
          runbook: /usr/share/doc/mitigation-exporter/docs/alerts.md#mitigationexporterdown

  # These take hours to fire, and their messages make queries of their own for each host.
  - name: mitigation_cost_alerts
    interval: 15m
    rules:
      # The labels name no signal, or each change of the leading one would start the wait again. It is quiet where the
      # job's unpatched hosts rose too, and as far as the low end of each of this host's changes.
      - alert: MitigationPatchRegression
        expr: |
          max without (signal, verdict) (
            last_over_time(mitigation_patch_verdict{signal="overall", verdict="regression"}[15m]) == 1
          )
          and time() - last_over_time(mitigation_patch_timestamp_seconds[15m]) < 16 * 86400
          unless (
            max without (signal) (last_over_time(instance:mitigation_controls_step:ratio[20m])) >= 0.03
            unless max without (signal) (
              last_over_time(mitigation_patch_change_low_ratio[15m])
              > clamp_min(last_over_time(instance:mitigation_controls_step:ratio[20m]), 0)
            )
          )
        for: 3h
        keep_firing_for: 1h
        labels: {severity: warning}
        annotations:
          summary: The last patch made the same work cost more
          description: >-
            {{ $host := printf "cluster=%q,job=%q,instance=%q" $labels.cluster $labels.job $labels.instance -}}
            {{ $get := "100 * last_over_time(%s{%s,signal=~%q}[15m])" -}}
            {{ $labels.instance }} regressed
            {{- range printf "mitigation_epoch_info{%s}" $host | query }} on kernel {{ .Labels.kernel }}{{ end }}.
            {{- $changes := printf $get "mitigation_patch_change_ratio" $host "system|cpu|tps" | query }}
            {{- range sortByLabel "signal" $changes }}
            {{ if eq .Labels.signal "tps" }}Work at equal CPU time
            {{- else if eq .Labels.signal "cpu" }}CPU time at equal load
            {{- else }}System time at equal load{{ end }}: {{ printf "%+.0f%%" .Value }}
            {{- range printf $get "mitigation_patch_change_low_ratio" $host .Labels.signal | query }}
            ({{ printf "%+.0f%%" .Value }}{{ end }}
            {{- range printf $get "mitigation_patch_change_high_ratio" $host .Labels.signal | query }}
            to {{ printf "%+.0f%%" .Value }}){{ end }}.
            {{- end }}
            {{- if printf "mitigation_patch_provisional{%s} == 1" $host | query }} This is provisional.{{ end }}
            {{- range printf "topk(1, 100 * last_over_time(mitigation_cause_ratio{%s,since='patch'}[15m]))"
            $host | query }}
            Top cause: {{ .Labels.area }}{{ with .Labels.function }} ({{ . }}){{ end }}
            {{- with .Labels.entry }} in {{ . }}{{ end }}{{ with .Labels.service }} for {{ . }}{{ end }},
            {{ printf "%.1f%%" .Value }} of CPU time.
            {{- if eq .Labels.is_mitigation "true" }} That is a mitigation.
            {{- else if eq .Labels.is_mitigation "false" }} That is not a mitigation.{{ end }}
            {{- end }}
          first_step: >-
            Hold the rollout. Run `mitigation_exporter report` on the host, and `rollout` on its job.
          runbook: /usr/share/doc/mitigation-exporter/docs/alerts.md#mitigationpatchregression

      # Each host updates its steps hourly, so a release may show on the patched hosts an hour before the others.
      - alert: MitigationWaveRegression
        expr: |
          max by (cluster, job) (
            last_over_time(job:mitigation_wave_hurt_change:ratio[20m])
            or last_over_time(job:mitigation_wave_harm:ratio[20m])
          )
        for: 90m
        keep_firing_for: 1h
        labels: {severity: warning}
        annotations:
          summary: Patched hosts pay more for the same work than the others of their job
          description: >-
            {{ $job := printf "cluster=%q,job=%q" $labels.cluster $labels.job -}}
            {{ $get := `last_over_time(%s{%s,signal=~"cpu|"}[20m])` -}}
            {{ $percent := print "100 * " $get -}}
            {{ $labels.job }}{{ with $labels.cluster }} in {{ . }}{{ end }}: patched hosts regressed against the others.
            {{- range printf $get "job:mitigation_wave_hurt_hosts:count" $job | query }} CPU time at equal load:
            {{- range printf $percent "job:mitigation_wave_hurt_change:ratio" $job | query }}
            {{ printf "%+.0f%%" .Value }}{{ end }} on {{ .Value }}
            {{- range printf $get "job:mitigation_wave_hosts_so_far:count" $job | query }}
            of {{ .Value }}{{ end }} hosts.
            {{- else }}
            {{- range printf $percent "job:mitigation_wave_change:ratio" $job | query }} CPU time at equal load:
            {{ printf "%+.0f%%" .Value }}
            {{- range printf $percent "job:mitigation_wave_margin:ratio" $job | query }},
            give or take {{ printf "%.0f" .Value }} points{{ end }}.
            {{- end }}
            {{- end }}
          first_step: >-
            Hold the next wave, and run `mitigation_exporter rollout` on this job. Only that can say go.
          runbook: /usr/share/doc/mitigation-exporter/docs/alerts.md#mitigationwaveregression

      - alert: MitigationPtiWithoutPcid
        expr: last_over_time(mitigation_advice_info{advice="pti_without_pcid"}[15m])
        for: 1h
        keep_firing_for: 1h
        labels: {severity: warning}
        annotations:
          summary: PTI is on without PCID, so every system call empties the TLB
          description: >-
            {{ $host := printf "{cluster=%q,job=%q,instance=%q}" $labels.cluster $labels.job $labels.instance -}}
            {{ $labels.instance }} has PTI without PCID.
            {{- range printf "100 * mitigation_overhead_ratio%s" $host | query }}
            Mitigations take {{ printf "%.0f%%" .Value }} of its busy CPU time{{ end }}
            {{- range printf "100 * mitigation_overhead_low_ratio%s" $host | query }}
            ({{ printf "%.0f%%" .Value }}{{ end }}
            {{- range printf "100 * mitigation_overhead_high_ratio%s" $host | query }}
            to {{ printf "%.0f%%" .Value }}{{ end }}
            {{- range printf "mitigation_overhead_info%s" $host | query }}, {{ .Labels.basis }}).{{ end }}
          first_step: >-
            Expose pcid and invpcid in the guest's CPU model, or remove nopcid from the boot flags.
          runbook: /usr/share/doc/mitigation-exporter/docs/alerts.md#mitigationptiwithoutpcid

      - alert: MitigationOverheadHigh
        expr: |
          100 * avg_over_time(mitigation_overhead_low_ratio[15m]) > 10
          and avg_over_time(instance:mitigation_busy_cores:sum[15m]) > 0.5
        for: 4h
        keep_firing_for: 1d
        labels: {severity: info}
        annotations:
          summary: Mitigations take over a tenth of busy CPU time
          description: >-
            {{ $host := printf "{cluster=%q,job=%q,instance=%q}" $labels.cluster $labels.job $labels.instance -}}
            {{ $labels.instance }}: mitigations take
            {{- range printf "100 * avg_over_time(mitigation_overhead_ratio%s[15m])" $host | query }}
            {{ printf "%.0f%%" .Value }}{{ end }}
            of busy CPU time ({{ printf "%.0f%%" $value }} to
            {{- range printf "100 * avg_over_time(mitigation_overhead_high_ratio%s[15m])" $host | query }}
            {{ printf "%.0f%%" .Value }}{{ end }}
            {{- range printf "mitigation_overhead_info%s" $host | query }}, {{ .Labels.basis }}{{ end }}).
          first_step: >-
            Read the advice on the exporter's status page. If none lowers the cost, put it in your capacity plan.
          runbook: /usr/share/doc/mitigation-exporter/docs/alerts.md#mitigationoverheadhigh

      # Medians pass over a nightly job. System time may grow as fast as the load, and need not fall with it. All CPU
      # time must have risen too, or the rise is too small to matter, or only moved from user time.
      - alert: MitigationSystemTimeRose
        expr: |
          100 * (
            (quantile_over_time(0.5, instance:mitigation_system_ratio:avg15m[1d]) > 0.02)
            / (quantile_over_time(0.5, instance:mitigation_system_ratio:avg15m[1d] offset 7d) > 0)
            / clamp_min(max without (load) (
              quantile_over_time(0.5, instance:mitigation_load:avg15m[1d])
              / (quantile_over_time(0.5, instance:mitigation_load:avg15m[1d] offset 7d) > 0)
            ), 1)
            - 1
          ) > 25
          and (
            quantile_over_time(0.5, instance:mitigation_system_ratio:avg15m[1d])
            + ignoring (load) quantile_over_time(0.5, instance:mitigation_load:avg15m{load="user"}[1d])
          ) / (
            quantile_over_time(0.5, instance:mitigation_system_ratio:avg15m[1d] offset 7d)
            + ignoring (load) quantile_over_time(0.5, instance:mitigation_load:avg15m{load="user"}[1d] offset 7d)
          ) / clamp_min(max without (load) (
            quantile_over_time(0.5, instance:mitigation_load:avg15m{load="user"}[1d])
            / (quantile_over_time(0.5, instance:mitigation_load:avg15m{load="user"}[1d] offset 7d) > 0)
          ), 1) - 1 > 0.02
          and count_over_time(instance:mitigation_system_ratio:avg15m[1d]) > 85
          and count_over_time(instance:mitigation_system_ratio:avg15m[1d] offset 7d) > 85
          and ignoring (cpu_model, kernel, microcode) (
            last_over_time(instance:mitigation_level:info[1h])
            and last_over_time(instance:mitigation_level:info[1h] offset 8d)
          )
          unless time() - max_over_time(mitigation_patch_timestamp_seconds[1h]) < 8 * 86400
        for: 6h
        labels: {severity: warning}
        annotations:
          summary: System time rose against last week with no patch, by more than the load explains
          description: >-
            {{ $host := printf "cluster=%q,job=%q,instance=%q" $labels.cluster $labels.job $labels.instance -}}
            {{ $labels.instance }}: the last day's system time is {{ printf "%.0f%%" $value }} above that of a week
            before, after allowing for load.
            {{- range printf "topk(1, 100 * last_over_time(mitigation_cause_ratio{%s,since='drift'}[15m]))"
            $host | query }}
            Top cause: {{ .Labels.area }}{{ with .Labels.function }} ({{ . }}){{ end }}
            {{- with .Labels.entry }} in {{ . }}{{ end }}{{ with .Labels.service }} for {{ . }}{{ end }},
            {{ printf "%.1f%%" .Value }} of CPU time.
            {{- if eq .Labels.is_mitigation "true" }} That is a mitigation.
            {{- else if eq .Labels.is_mitigation "false" }} That is not a mitigation.{{ end }}
            {{- end }}
          first_step: >-
            Look for a deployment, a new agent, auditing, or a move to another hypervisor.
          runbook: /usr/share/doc/mitigation-exporter/docs/alerts.md#mitigationsystemtimerose

      - alert: MitigationSyscallCostRose
        expr: |
          100 * (
            quantile_over_time(0.5, instance:mitigation_syscall_cost:avg15m[1h])
            / quantile_over_time(0.5, instance:mitigation_syscall_cost:avg15m[1d] offset 1h)
            - 1
          ) > 25
          and count_over_time(instance:mitigation_syscall_cost:avg15m[1d] offset 1h) > 48
        for: 1h
        labels: {severity: info}
        annotations:
          summary: A system call has become dearer
          description: >-
            {{ $cost := printf "instance:mitigation_syscall_cost:avg15m{cluster=%q,job=%q,instance=%q}"
            $labels.cluster $labels.job $labels.instance -}}
            {{ $labels.instance }}: a system call costs {{ printf "%.0f%%" $value }} more than the day before
            {{- range printf "quantile_over_time(0.5, %s[1h])" $cost | query }},
            now {{ printf "%.0f" .Value }} {{ .Labels.unit }}{{ end }}.
          first_step: >-
            After a patch, wait for the verdict. Otherwise look for auditing, tracing, a seccomp filter or a migration.
          runbook: /usr/share/doc/mitigation-exporter/docs/alerts.md#mitigationsyscallcostrose
