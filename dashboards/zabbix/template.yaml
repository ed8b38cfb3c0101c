# Generated from dashboards/source/zabbix, the metric table and alerts.yml by tools/dashboards.
# yamllint disable rule:line-length
zabbix_export:
  version: "6.0"
  groups:
    - uuid: 846977d1dfed4968bc5f8bdb363285bc
      name: Templates/Operating systems
  templates:
    - uuid: 06d98fb983004117899e62a95a17e06e
      template: mitigation_exporter by HTTP
      name: mitigation_exporter by HTTP
      description: Which CPU vulnerability mitigations are on, what they cost, and whether the last patch cost anything.
      groups:
        - name: Templates/Operating systems
      items:
        - uuid: 1d5d41b7cc3d482e826b13676272e431
          name: Metrics
          type: HTTP_AGENT
          key: mitigation.metrics
          description: The one request that all other items are taken from. It is not stored.
          delay: "{$MITIGATION.INTERVAL}"
          history: "0"
          trends: "0"
          value_type: TEXT
          url: "{$MITIGATION.SCHEME}://{HOST.CONN}:{$MITIGATION.PORT}{$MITIGATION.PATH}"
          timeout: 10s
          follow_redirects: "NO"
          authtype: BASIC
          username: "{$MITIGATION.USER}"
          password: "{$MITIGATION.PASSWORD}"
          verify_peer: "YES"
          verify_host: "YES"
          ssl_cert_file: "{$MITIGATION.CLIENT_CERT}"
          ssl_key_file: "{$MITIGATION.CLIENT_KEY}"
          preprocessing:
            - type: JAVASCRIPT
              parameters:
                - |-
                  // A pattern cannot ask for a label to be absent, so a server with no name gets an empty one.
                  return value.replace(/^(mitigation_(?:work|collector)_\w+\{)(?![^}]*server=)/gm, '$1server="",');
          tags:
            - tag: component
              value: exporter
        - uuid: 44054f114a0e4eaa87b78369986e8c56
          history: 31d
          name: Overhead
          key: mitigation.overhead
          description: Estimated share of busy CPU time that mitigations take, over about a minute. Absent while less than 5% of one CPU is busy.
          value_type: FLOAT
          units: "%"
          preprocessing:
            - type: PROMETHEUS_PATTERN
              parameters:
                - mitigation_overhead_ratio
                - value
                - ""
              error_handler: DISCARD_VALUE
            - type: MULTIPLIER
              parameters:
                - "100"
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: overhead
        - uuid: b322622077db48178bd3f2ccbc734f6b
          history: 31d
          name: Overhead, low end
          key: mitigation.overhead.low
          description: Low end of the overhead's interval.
          value_type: FLOAT
          units: "%"
          preprocessing:
            - type: PROMETHEUS_PATTERN
              parameters:
                - mitigation_overhead_low_ratio
                - value
                - ""
              error_handler: DISCARD_VALUE
            - type: MULTIPLIER
              parameters:
                - "100"
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: overhead
        - uuid: b8c9aa3fb35447558d95f5de027e07d6
          history: 31d
          name: Overhead, high end
          key: mitigation.overhead.high
          description: High end of the overhead's interval.
          value_type: FLOAT
          units: "%"
          preprocessing:
            - type: PROMETHEUS_PATTERN
              parameters:
                - mitigation_overhead_high_ratio
                - value
                - ""
              error_handler: DISCARD_VALUE
            - type: MULTIPLIER
              parameters:
                - "100"
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: overhead
        - uuid: 8378fd8b85a443948c78535da0b12620
          history: 2d
          name: Overhead in words
          key: mitigation.overhead.words
          description: The share of busy CPU time that mitigations take, with its interval and its basis.
          value_type: TEXT
          trends: "0"
          preprocessing:
            - type: PROMETHEUS_TO_JSON
              parameters:
                - '{__name__=~"^(mitigation_overhead_ratio|mitigation_overhead_low_ratio|mitigation_overhead_high_ratio|mitigation_overhead_info)$"}'
            - type: JAVASCRIPT
              parameters:
                - |-
                  var rows = JSON.parse(value);
                  rows.forEach(function (row) { row.labels = row.labels || {}; });
                  function find(name, signal) {
                    return rows.filter(function (row) {
                      return row.name === 'mitigation_' + name && (!signal || row.labels.signal === signal);
                    })[0];
                  }
                  function withInterval(name, signal, sign, digits) {
                    var ends = ['', '_low', '_high'].map(function (end) { return find(name + end + '_ratio', signal); });
                    if (!ends.every(Boolean)) return 'unknown';
                    ends = ends.map(function (row) { return (row.value > 0 ? sign : '') + (100 * row.value).toFixed(digits) + '%'; });
                    return ends[0] + ' (' + ends[1] + ' to ' + ends[2] + ')';
                  }
                  var info = find('overhead_info');
                  return info ? withInterval('overhead', '', '', 1) + ', ' + info.labels.basis : 'unknown';
            - type: DISCARD_UNCHANGED_HEARTBEAT
              parameters:
                - 1h
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: overhead
        - uuid: ecc2147aa04b4e5581191aae96555fe6
          history: 2d
          name: Advice
          key: mitigation.advice
          description: The status page has the text.
          value_type: TEXT
          trends: "0"
          preprocessing:
            - type: PROMETHEUS_TO_JSON
              parameters:
                - '{__name__=~"^(mitigation_advice_info)$"}'
            - type: JAVASCRIPT
              parameters:
                - |-
                  var rows = JSON.parse(value);
                  rows.forEach(function (row) { row.labels = row.labels || {}; });
                  return rows.filter(function (row) { return true; })
                    .map(function (row) { return row.labels.advice; }).join(', ') || 'none';
            - type: DISCARD_UNCHANGED_HEARTBEAT
              parameters:
                - 1h
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: overhead
        - uuid: 554519f283bb43f388c9646ced1d8170
          history: 180d
          name: Kernel
          key: mitigation.kernel
          description: The running kernel's release.
          value_type: TEXT
          trends: "0"
          preprocessing:
            - type: PROMETHEUS_PATTERN
              parameters:
                - mitigation_kernel_info
                - label
                - kernel
              error_handler: DISCARD_VALUE
            - type: MATCHES_REGEX
              parameters:
                - .+
              error_handler: DISCARD_VALUE
            - type: DISCARD_UNCHANGED_HEARTBEAT
              parameters:
                - 1h
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: state
        - uuid: 52318907819d4b7d8cace98360dd65de
          history: 180d
          name: Microcode
          key: mitigation.microcode
          description: The first CPU's identity, and the kernel's SMT setting.
          value_type: TEXT
          trends: "0"
          preprocessing:
            - type: PROMETHEUS_PATTERN
              parameters:
                - mitigation_cpu_info
                - label
                - microcode
              error_handler: DISCARD_VALUE
            - type: MATCHES_REGEX
              parameters:
                - .+
              error_handler: DISCARD_VALUE
            - type: DISCARD_UNCHANGED_HEARTBEAT
              parameters:
                - 1h
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: state
        - uuid: 09a814b8095948ed8ad87969b44100f9
          history: 2d
          name: Open flaws
          key: mitigation.flaws.open
          description: The flaws that the kernel leaves open, wholly or in part.
          value_type: TEXT
          trends: "0"
          preprocessing:
            - type: PROMETHEUS_TO_JSON
              parameters:
                - '{__name__=~"^(mitigation_vulnerability_info)$"}'
            - type: JAVASCRIPT
              parameters:
                - |-
                  var rows = JSON.parse(value);
                  rows.forEach(function (row) { row.labels = row.labels || {}; });
                  if (!rows.length) return 'unknown';
                  return rows.filter(function (row) { return /vulnerable|partial/.test(row.labels.state); })
                    .map(function (row) { return row.labels.vulnerability + ' (' + row.labels.state + ')'; }).join(', ') || 'none';
            - type: DISCARD_UNCHANGED_HEARTBEAT
              parameters:
                - 1h
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: state
        - uuid: e869b154fb6e491f8d145728f2923cbf
          history: 2d
          name: Active mechanisms
          key: mitigation.mechanisms
          description: The mechanisms that the kernel uses all the time.
          value_type: TEXT
          trends: "0"
          preprocessing:
            - type: PROMETHEUS_TO_JSON
              parameters:
                - '{__name__=~"^(mitigation_mechanism_active|mitigation_other_mechanism_info)$"}'
            - type: JAVASCRIPT
              parameters:
                - |-
                  var rows = JSON.parse(value);
                  rows.forEach(function (row) { row.labels = row.labels || {}; });
                  if (!rows.length) return 'unknown';
                  return rows.filter(function (row) { return row.value == 1; })
                    .map(function (row) { return row.labels.mechanism; }).join(', ') || 'none is known to be on';
            - type: DISCARD_UNCHANGED_HEARTBEAT
              parameters:
                - 1h
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: state
        - uuid: 30c108efc57946408acf4283132f24d7
          history: 7d
          name: Patch verdict
          key: mitigation.patch.verdict
          description: The verdict on the last patch. It is none before the first, and unknown while there is no history.
          value_type: CHAR
          trends: "0"
          preprocessing:
            - type: PROMETHEUS_TO_JSON
              parameters:
                - '{__name__=~"^(mitigation_patch_verdict|mitigation_history_up)$"}'
            - type: JAVASCRIPT
              parameters:
                - |-
                  var rows = JSON.parse(value);
                  rows.forEach(function (row) { row.labels = row.labels || {}; });
                  return rows.filter(function (row) { return row.labels.signal === 'overall' && row.value == 1; })
                    .map(function (row) { return row.labels.verdict; }).join(', ') || (rows.some(function (row) { return row.name === 'mitigation_history_up' && row.value == 1; })
                    ? 'none' : 'unknown');
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: patch
        - uuid: 7dcbbc65dcb4401c83791e5ce6c0b956
          history: 31d
          name: Patch time
          key: mitigation.patch.time
          description: When the last patch was first seen, in Unix time. Absent until there has been one.
          value_type: FLOAT
          units: unixtime
          preprocessing:
            - type: PROMETHEUS_PATTERN
              parameters:
                - mitigation_patch_timestamp_seconds
                - value
                - ""
              error_handler: DISCARD_VALUE
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: patch
        - uuid: fb8c5836e54548b98e55604be0bffbe8
          history: 31d
          name: System time at equal load
          key: mitigation.patch.change[system]
          description: Change at equal load. For tps it is at equal CPU time, which is the headroom; for a probe, at an equal clock.
          value_type: FLOAT
          units: "%"
          preprocessing:
            - type: PROMETHEUS_PATTERN
              parameters:
                - mitigation_patch_change_ratio{signal="system"}
                - value
                - ""
              error_handler: DISCARD_VALUE
            - type: MULTIPLIER
              parameters:
                - "100"
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: patch
        - uuid: f90ab40d0ab04ece89926889dc13274a
          history: 31d
          name: System time at equal load, low end
          key: mitigation.patch.change.low[system]
          description: Low end of the change's 95% interval.
          value_type: FLOAT
          units: "%"
          preprocessing:
            - type: PROMETHEUS_PATTERN
              parameters:
                - mitigation_patch_change_low_ratio{signal="system"}
                - value
                - ""
              error_handler: DISCARD_VALUE
            - type: MULTIPLIER
              parameters:
                - "100"
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: patch
        - uuid: 437ff798eca8485284ee1f2030696b36
          history: 31d
          name: System time at equal load, high end
          key: mitigation.patch.change.high[system]
          description: High end of the change's 95% interval.
          value_type: FLOAT
          units: "%"
          preprocessing:
            - type: PROMETHEUS_PATTERN
              parameters:
                - mitigation_patch_change_high_ratio{signal="system"}
                - value
                - ""
              error_handler: DISCARD_VALUE
            - type: MULTIPLIER
              parameters:
                - "100"
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: patch
        - uuid: f624087c292a433381e10e01955e2083
          history: 31d
          name: CPU time at equal load
          key: mitigation.patch.change[cpu]
          description: Change at equal load. For tps it is at equal CPU time, which is the headroom; for a probe, at an equal clock.
          value_type: FLOAT
          units: "%"
          preprocessing:
            - type: PROMETHEUS_PATTERN
              parameters:
                - mitigation_patch_change_ratio{signal="cpu"}
                - value
                - ""
              error_handler: DISCARD_VALUE
            - type: MULTIPLIER
              parameters:
                - "100"
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: patch
        - uuid: 57345598b1d44afe8b1a4cbbe0038267
          history: 31d
          name: CPU time at equal load, low end
          key: mitigation.patch.change.low[cpu]
          description: Low end of the change's 95% interval.
          value_type: FLOAT
          units: "%"
          preprocessing:
            - type: PROMETHEUS_PATTERN
              parameters:
                - mitigation_patch_change_low_ratio{signal="cpu"}
                - value
                - ""
              error_handler: DISCARD_VALUE
            - type: MULTIPLIER
              parameters:
                - "100"
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: patch
        - uuid: 5f014c00a68143c187b1bc161889ebd9
          history: 31d
          name: CPU time at equal load, high end
          key: mitigation.patch.change.high[cpu]
          description: High end of the change's 95% interval.
          value_type: FLOAT
          units: "%"
          preprocessing:
            - type: PROMETHEUS_PATTERN
              parameters:
                - mitigation_patch_change_high_ratio{signal="cpu"}
                - value
                - ""
              error_handler: DISCARD_VALUE
            - type: MULTIPLIER
              parameters:
                - "100"
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: patch
        - uuid: e2284eea6de44ea48a744ccdd0102cfb
          history: 2d
          name: Patch in words
          key: mitigation.patch.words
          description: The changes at equal load since the last patch, with their 95% intervals.
          value_type: TEXT
          trends: "0"
          preprocessing:
            - type: PROMETHEUS_TO_JSON
              parameters:
                - '{__name__=~"^(mitigation_patch_change_ratio|mitigation_patch_change_low_ratio|mitigation_patch_change_high_ratio|mitigation_patch_provisional|mitigation_history_up)$"}'
            - type: JAVASCRIPT
              parameters:
                - |-
                  var rows = JSON.parse(value);
                  rows.forEach(function (row) { row.labels = row.labels || {}; });
                  function find(name, signal) {
                    return rows.filter(function (row) {
                      return row.name === 'mitigation_' + name && (!signal || row.labels.signal === signal);
                    })[0];
                  }
                  function withInterval(name, signal, sign, digits) {
                    var ends = ['', '_low', '_high'].map(function (end) { return find(name + end + '_ratio', signal); });
                    if (!ends.every(Boolean)) return 'unknown';
                    ends = ends.map(function (row) { return (row.value > 0 ? sign : '') + (100 * row.value).toFixed(digits) + '%'; });
                    return ends[0] + ' (' + ends[1] + ' to ' + ends[2] + ')';
                  }
                  var provisional = find('patch_provisional');
                  if (!provisional) return (rows.some(function (row) { return row.name === 'mitigation_history_up' && row.value == 1; })
                    ? 'No patch has been seen' : 'unknown');
                  return 'CPU time ' + withInterval('patch_change', 'cpu', '+', 0) + ', system time ' +
                    withInterval('patch_change', 'system', '+', 0) + (provisional.value == 1 ? ', provisional' : '');
            - type: DISCARD_UNCHANGED_HEARTBEAT
              parameters:
                - 1h
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: patch
        - uuid: 231279ed54de48d98101632fb278caad
          history: 31d
          name: CPU time, user
          key: mitigation.cpu[user]
          description: Share of all CPU time, over about a minute.
          value_type: FLOAT
          units: "%"
          preprocessing:
            - type: PROMETHEUS_PATTERN
              parameters:
                - mitigation_cpu_ratio{mode="user"}
                - value
                - ""
              error_handler: DISCARD_VALUE
            - type: MULTIPLIER
              parameters:
                - "100"
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: load
        - uuid: 91b996598c6c41b08f1781b28d89d38b
          history: 31d
          name: CPU time, nice
          key: mitigation.cpu[nice]
          description: Share of all CPU time, over about a minute.
          value_type: FLOAT
          units: "%"
          preprocessing:
            - type: PROMETHEUS_PATTERN
              parameters:
                - mitigation_cpu_ratio{mode="nice"}
                - value
                - ""
              error_handler: DISCARD_VALUE
            - type: MULTIPLIER
              parameters:
                - "100"
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: load
        - uuid: cb75514242d044b28b601a26b11e2292
          history: 31d
          name: CPU time, system
          key: mitigation.cpu[system]
          description: Share of all CPU time, over about a minute.
          value_type: FLOAT
          units: "%"
          preprocessing:
            - type: PROMETHEUS_PATTERN
              parameters:
                - mitigation_cpu_ratio{mode="system"}
                - value
                - ""
              error_handler: DISCARD_VALUE
            - type: MULTIPLIER
              parameters:
                - "100"
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: load
        - uuid: 82a118899d90472b86382e410f9f5de2
          history: 31d
          name: CPU time, irq
          key: mitigation.cpu[irq]
          description: Share of all CPU time, over about a minute.
          value_type: FLOAT
          units: "%"
          preprocessing:
            - type: PROMETHEUS_PATTERN
              parameters:
                - mitigation_cpu_ratio{mode="irq"}
                - value
                - ""
              error_handler: DISCARD_VALUE
            - type: MULTIPLIER
              parameters:
                - "100"
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: load
        - uuid: 6235de30e7894e84896b08048c85b010
          history: 31d
          name: CPU time, softirq
          key: mitigation.cpu[softirq]
          description: Share of all CPU time, over about a minute.
          value_type: FLOAT
          units: "%"
          preprocessing:
            - type: PROMETHEUS_PATTERN
              parameters:
                - mitigation_cpu_ratio{mode="softirq"}
                - value
                - ""
              error_handler: DISCARD_VALUE
            - type: MULTIPLIER
              parameters:
                - "100"
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: load
        - uuid: c1347200203843878de392ccf2085971
          history: 31d
          name: CPU time, guest
          key: mitigation.cpu[guest]
          description: Share of all CPU time, over about a minute.
          value_type: FLOAT
          units: "%"
          preprocessing:
            - type: PROMETHEUS_PATTERN
              parameters:
                - mitigation_cpu_ratio{mode="guest"}
                - value
                - ""
              error_handler: DISCARD_VALUE
            - type: MULTIPLIER
              parameters:
                - "100"
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: load
        - uuid: 8977cf34dc024ede83baed685f635ca2
          history: 31d
          name: CPU time, guest_nice
          key: mitigation.cpu[guest_nice]
          description: Share of all CPU time, over about a minute.
          value_type: FLOAT
          units: "%"
          preprocessing:
            - type: PROMETHEUS_PATTERN
              parameters:
                - mitigation_cpu_ratio{mode="guest_nice"}
                - value
                - ""
              error_handler: DISCARD_VALUE
            - type: MULTIPLIER
              parameters:
                - "100"
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: load
        - uuid: df2f4eea19b249008fc8308612531090
          history: 31d
          name: CPU time, iowait
          key: mitigation.cpu[iowait]
          description: Share of all CPU time, over about a minute.
          value_type: FLOAT
          units: "%"
          preprocessing:
            - type: PROMETHEUS_PATTERN
              parameters:
                - mitigation_cpu_ratio{mode="iowait"}
                - value
                - ""
              error_handler: DISCARD_VALUE
            - type: MULTIPLIER
              parameters:
                - "100"
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: load
        - uuid: 4b7b9d9563a9431c8c9e053fa2e0590a
          history: 31d
          name: CPU time, steal
          key: mitigation.cpu[steal]
          description: Share of all CPU time, over about a minute.
          value_type: FLOAT
          units: "%"
          preprocessing:
            - type: PROMETHEUS_PATTERN
              parameters:
                - mitigation_cpu_ratio{mode="steal"}
                - value
                - ""
              error_handler: DISCARD_VALUE
            - type: MULTIPLIER
              parameters:
                - "100"
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: load
        - uuid: 80ff073264ee41ab8e399b51f53f301d
          history: 31d
          name: All CPU time
          key: mitigation.busy
          description: Share of all CPU time, over about a minute.
          value_type: FLOAT
          units: "%"
          preprocessing:
            - type: PROMETHEUS_PATTERN
              parameters:
                - mitigation_cpu_ratio{mode=~"^(user|nice|system|irq|softirq|guest|guest_nice)$"}
                - function
                - sum
              error_handler: DISCARD_VALUE
            - type: MULTIPLIER
              parameters:
                - "100"
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: load
        - uuid: aa03dbfbd8c943bf80a97b0103ea0382
          history: 31d
          name: CPUs
          key: mitigation.cpus
          description: Number of online CPUs.
          value_type: FLOAT
          preprocessing:
            - type: PROMETHEUS_PATTERN
              parameters:
                - mitigation_cpus_online
                - value
                - ""
              error_handler: DISCARD_VALUE
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: load
        - uuid: 68939e758a58425088a26ab7aaae1c3f
          history: 31d
          name: Context switches
          key: mitigation.switches
          description: Rate of kernel events, over about a minute.
          value_type: FLOAT
          units: /s
          preprocessing:
            - type: PROMETHEUS_PATTERN
              parameters:
                - mitigation_events_per_second{event="context_switch"}
                - value
                - ""
              error_handler: DISCARD_VALUE
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: load
        - uuid: c24d11ec4595449b87435df9a7a5bbaa
          history: 31d
          name: Disk operations
          key: mitigation.iops
          description: IOPS, over about a minute.
          value_type: FLOAT
          units: /s
          preprocessing:
            - type: PROMETHEUS_PATTERN
              parameters:
                - mitigation_disk_operations_per_second
                - function
                - sum
              error_handler: DISCARD_VALUE
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: load
        - uuid: 05ce3f77eefd4fbb8b99ceafaf575e25
          history: 31d
          name: Exporter answers
          key: mitigation.up
          description: The exporter's version.
          value_type: FLOAT
          preprocessing:
            - type: PROMETHEUS_PATTERN
              parameters:
                - mitigation_exporter_build_info
                - value
                - ""
              error_handler: DISCARD_VALUE
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: exporter
        - uuid: 88b59bdd64fb48f18140081470782bef
          history: 31d
          name: Profiler works
          key: mitigation.profiler.up
          description: Whether the profiler works. Absent if it is off, is still starting, or lacks the privilege.
          value_type: FLOAT
          preprocessing:
            - type: PROMETHEUS_PATTERN
              parameters:
                - mitigation_profiler_up
                - value
                - ""
              error_handler: DISCARD_VALUE
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: exporter
        - uuid: 4c34eee9f4b34520829d1285e902343a
          history: 31d
          name: History works
          key: mitigation.history.up
          description: Whether the history can be saved and read. Absent if it is off.
          value_type: FLOAT
          preprocessing:
            - type: PROMETHEUS_PATTERN
              parameters:
                - mitigation_history_up
                - value
                - ""
              error_handler: DISCARD_VALUE
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: exporter
        - uuid: fe85312620a4406f88410a4cc8fd6dd5
          history: 31d
          name: Settings could be read again
          key: mitigation.reload.ok
          description: Whether the web configuration with its certificates, or the reference files, could be read again.
          value_type: FLOAT
          preprocessing:
            - type: PROMETHEUS_PATTERN
              parameters:
                - mitigation_config_last_reload_successful
                - function
                - min
              error_handler: DISCARD_VALUE
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: exporter
        - uuid: 0ea060e713a0413980cebeb1297ca685
          history: 31d
          name: System call, quiet
          key: mitigation.syscall.cycles
          description: The same in clock cycles, which compares across restarts and clock speeds. x86-64 only.
          value_type: FLOAT
          units: "!cycles"
          preprocessing:
            - type: PROMETHEUS_PATTERN
              parameters:
                - mitigation_probe_quiet_cycles{probe="syscall"}
                - value
                - ""
              error_handler: DISCARD_VALUE
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: exporter
        - uuid: 49fd708f14794a6f889704380392b42d
          history: 31d
          name: Probes with no timing
          key: mitigation.probes.stale
          description: How many of the probes that are on have no current timing.
          value_type: UNSIGNED
          preprocessing:
            - type: PROMETHEUS_TO_JSON
              parameters:
                - '{__name__=~"^(mitigation_probe_up|mitigation_probe_age_seconds)$"}'
            - type: JAVASCRIPT
              parameters:
                - |-
                  var rows = JSON.parse(value);
                  rows.forEach(function (row) { row.labels = row.labels || {}; });
                  var timed = rows.filter(function (row) { return /age_seconds$/.test(row.name); }).length;
                  return Math.max(rows.length - 2 * timed, 0);
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          tags:
            - tag: component
              value: exporter
      discovery_rules:
        - uuid: 59d7223915d747028eea350b5f12d3ca
          name: Flaws
          key: mitigation.flaws.discovery
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          preprocessing:
            - type: PROMETHEUS_TO_JSON
              parameters:
                - '{__name__=~"^(mitigation_vulnerability_info)$"}'
            - type: JAVASCRIPT
              parameters:
                - |-
                  var rows = JSON.parse(value);
                  rows.forEach(function (row) { row.labels = row.labels || {}; });
                  return JSON.stringify(rows.map(function (row) {
                    return {'{#VULNERABILITY}': row.labels.vulnerability || ''};
                  }));
            - type: DISCARD_UNCHANGED_HEARTBEAT
              parameters:
                - 1h
          item_prototypes:
            - uuid: baeb1ed2707c47b688a5907d5dfabfe4
              history: 31d
              name: Flaw {#VULNERABILITY}
              key: mitigation.flaw["{#VULNERABILITY}"]
              description: One for each CPU flaw the kernel reports on, with its state and the kernel's own wording.
              value_type: TEXT
              trends: "0"
              preprocessing:
                - type: PROMETHEUS_TO_JSON
                  parameters:
                    - mitigation_vulnerability_info{vulnerability="{#VULNERABILITY}"}
                - type: JAVASCRIPT
                  parameters:
                    - |-
                      var row = JSON.parse(value)[0];
                      return row ? row.labels.state + ' (' + row.labels.status + ')' : null;
                - type: DISCARD_UNCHANGED_HEARTBEAT
                  parameters:
                    - 1h
              type: DEPENDENT
              delay: "0"
              master_item:
                key: mitigation.metrics
              tags:
                - tag: component
                  value: flaws
          trigger_prototypes:
            - uuid: 1a618bd5078c49978584f2f2e43302fa
              expression: find(/mitigation_exporter by HTTP/mitigation.flaw["{#VULNERABILITY}"],,"regexp","^vulnerable")=1 and find(/mitigation_exporter by HTTP/mitigation.flaw["{#VULNERABILITY}"],1d,"regexp","^(mitigated|partial) .(?!KVM:.*VMX disabled)")=1
              name: "A CPU flaw is less mitigated than it was: {#VULNERABILITY} is vulnerable"
              priority: HIGH
              description: "Run `mitigation_exporter epochs` on the host, and look for a boot flag, a rollback, missing microcode or SMT. Runbook: /usr/share/doc/mitigation-exporter/docs/alerts.md#mitigationlost"
              tags:
                - tag: alert
                  value: MitigationLost
            - uuid: 0ce308e7b835445387668d66c51c773e
              expression: 'find(/mitigation_exporter by HTTP/mitigation.flaw["{#VULNERABILITY}"],,"regexp","^partial")=1 and find(/mitigation_exporter by HTTP/mitigation.flaw["{#VULNERABILITY}"],1d,"regexp","^mitigated .(?!Mitigation: PTE Inversion.$)")=1 or find(/mitigation_exporter by HTTP/mitigation.flaw["{#VULNERABILITY}"],,"regexp","(VMX:|L1D) vulnerable")=1 and find(/mitigation_exporter by HTTP/mitigation.flaw["{#VULNERABILITY}"],1d,"regexp","VMX:.*flush")=1'
              name: "A CPU flaw is less mitigated than it was: {#VULNERABILITY} is mitigated in part"
              priority: WARNING
              description: "Run `mitigation_exporter epochs` on the host, and look for a boot flag, a rollback, missing microcode or SMT. Runbook: /usr/share/doc/mitigation-exporter/docs/alerts.md#mitigationlost"
              tags:
                - tag: alert
                  value: MitigationLost
          graph_prototypes: []
        - uuid: 3a301f1cc6d74aa98fee1f35caf032d2
          name: Services
          key: mitigation.services.discovery
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          preprocessing:
            - type: PROMETHEUS_TO_JSON
              parameters:
                - '{__name__=~"^(mitigation_service_overhead_ratio)$"}'
            - type: JAVASCRIPT
              parameters:
                - |-
                  var rows = JSON.parse(value);
                  rows.forEach(function (row) { row.labels = row.labels || {}; });
                  return JSON.stringify(rows.map(function (row) {
                    return {'{#SERVICE}': row.labels.service || ''};
                  }));
            - type: DISCARD_UNCHANGED_HEARTBEAT
              parameters:
                - 1h
          item_prototypes:
            - uuid: 499144d4e2cd45d9810f025a0dc5fa88
              history: 31d
              name: Overhead of {#SERVICE}
              key: mitigation.service["{#SERVICE}"]
              description: "The part of the overhead that each service pays: the dearest five, and other. Needs the profiler."
              value_type: FLOAT
              units: "%"
              preprocessing:
                - type: PROMETHEUS_PATTERN
                  parameters:
                    - mitigation_service_overhead_ratio{service="{#SERVICE}"}
                    - value
                    - ""
                  error_handler: DISCARD_VALUE
                - type: MULTIPLIER
                  parameters:
                    - "100"
              type: DEPENDENT
              delay: "0"
              master_item:
                key: mitigation.metrics
              tags:
                - tag: component
                  value: services
            - uuid: 73f402a3fe8546e08f59f3218a4e441a
              history: 31d
              name: Overhead of {#SERVICE}, low end
              key: mitigation.service.low["{#SERVICE}"]
              description: Low end of the interval of a service's part.
              value_type: FLOAT
              units: "%"
              preprocessing:
                - type: PROMETHEUS_PATTERN
                  parameters:
                    - mitigation_service_overhead_low_ratio{service="{#SERVICE}"}
                    - value
                    - ""
                  error_handler: DISCARD_VALUE
                - type: MULTIPLIER
                  parameters:
                    - "100"
              type: DEPENDENT
              delay: "0"
              master_item:
                key: mitigation.metrics
              tags:
                - tag: component
                  value: services
            - uuid: 6a135ec2404a44fd82fc0c7224ec3501
              history: 31d
              name: Overhead of {#SERVICE}, high end
              key: mitigation.service.high["{#SERVICE}"]
              description: High end of the interval of a service's part.
              value_type: FLOAT
              units: "%"
              preprocessing:
                - type: PROMETHEUS_PATTERN
                  parameters:
                    - mitigation_service_overhead_high_ratio{service="{#SERVICE}"}
                    - value
                    - ""
                  error_handler: DISCARD_VALUE
                - type: MULTIPLIER
                  parameters:
                    - "100"
              type: DEPENDENT
              delay: "0"
              master_item:
                key: mitigation.metrics
              tags:
                - tag: component
                  value: services
          trigger_prototypes: []
          graph_prototypes:
            - uuid: e1a21a7d545840198e50d206fe20dc74
              name: Part of the overhead that {#SERVICE} pays
              show_triggers: "NO"
              ymin_type_1: FIXED
              graph_items:
                - sortorder: "0"
                  color: 1F60C4
                  item:
                    host: mitigation_exporter by HTTP
                    key: mitigation.service["{#SERVICE}"]
                - sortorder: "1"
                  color: 1F60C4
                  drawtype: DASHED_LINE
                  item:
                    host: mitigation_exporter by HTTP
                    key: mitigation.service.low["{#SERVICE}"]
                - sortorder: "2"
                  color: 1F60C4
                  drawtype: DASHED_LINE
                  item:
                    host: mitigation_exporter by HTTP
                    key: mitigation.service.high["{#SERVICE}"]
        - uuid: 305d636529394ca48a803e8bfb9a6acc
          name: Sources of work
          key: mitigation.sources.discovery
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          preprocessing:
            - type: PROMETHEUS_TO_JSON
              parameters:
                - '{__name__=~"^(mitigation_work_total)$"}'
            - type: JAVASCRIPT
              parameters:
                - |-
                  var rows = JSON.parse(value);
                  rows.forEach(function (row) { row.labels = row.labels || {}; });
                  return JSON.stringify(rows.map(function (row) {
                    return {'{#SOURCE}': row.labels.source || '', '{#SERVER}': row.labels.server || '', '{#UNIT}': row.labels.unit || '', '{#ID}': row.labels.source + (row.labels.server ? ':' + row.labels.server : '')};
                  }));
            - type: DISCARD_UNCHANGED_HEARTBEAT
              parameters:
                - 1h
          item_prototypes:
            - uuid: c33e25e63246479e887e113801a3f30d
              history: 31d
              name: "{#ID}: {#UNIT}"
              key: mitigation.work[{#SOURCE},{#SERVER},{#UNIT}]
              description: Rate of work, over about a minute. For PostgreSQL this is TPS.
              value_type: FLOAT
              units: /s
              preprocessing:
                - type: PROMETHEUS_PATTERN
                  parameters:
                    - mitigation_work_per_second{source="{#SOURCE}",server="{#SERVER}",unit="{#UNIT}"}
                    - value
                    - ""
                  error_handler: DISCARD_VALUE
              type: DEPENDENT
              delay: "0"
              master_item:
                key: mitigation.metrics
              tags:
                - tag: component
                  value: sources
            - uuid: 8cadb11f431c4aab85acf43dc10276e3
              history: 31d
              name: "{#ID}: overhead for each of its {#UNIT}"
              key: mitigation.work.overhead[{#SOURCE},{#SERVER},{#UNIT}]
              description: The estimated part of that time which mitigations take.
              value_type: FLOAT
              units: "!µs"
              preprocessing:
                - type: PROMETHEUS_PATTERN
                  parameters:
                    - mitigation_work_unit_overhead_seconds{source="{#SOURCE}",server="{#SERVER}",unit="{#UNIT}"}
                    - value
                    - ""
                  error_handler: DISCARD_VALUE
                - type: MULTIPLIER
                  parameters:
                    - "1000000"
              type: DEPENDENT
              delay: "0"
              master_item:
                key: mitigation.metrics
              tags:
                - tag: component
                  value: sources
            - uuid: 3b2160b0a3f64e2a8420c9729efc54a0
              history: 31d
              name: "{#ID}: overhead for each of its {#UNIT}, low end"
              key: mitigation.work.overhead.low[{#SOURCE},{#SERVER},{#UNIT}]
              description: Low end of that part's interval.
              value_type: FLOAT
              units: "!µs"
              preprocessing:
                - type: PROMETHEUS_PATTERN
                  parameters:
                    - mitigation_work_unit_overhead_low_seconds{source="{#SOURCE}",server="{#SERVER}",unit="{#UNIT}"}
                    - value
                    - ""
                  error_handler: DISCARD_VALUE
                - type: MULTIPLIER
                  parameters:
                    - "1000000"
              type: DEPENDENT
              delay: "0"
              master_item:
                key: mitigation.metrics
              tags:
                - tag: component
                  value: sources
            - uuid: e2c221bacbd445a38d4f04d95555e0d7
              history: 31d
              name: "{#ID}: overhead for each of its {#UNIT}, high end"
              key: mitigation.work.overhead.high[{#SOURCE},{#SERVER},{#UNIT}]
              description: High end of that part's interval.
              value_type: FLOAT
              units: "!µs"
              preprocessing:
                - type: PROMETHEUS_PATTERN
                  parameters:
                    - mitigation_work_unit_overhead_high_seconds{source="{#SOURCE}",server="{#SERVER}",unit="{#UNIT}"}
                    - value
                    - ""
                  error_handler: DISCARD_VALUE
                - type: MULTIPLIER
                  parameters:
                    - "1000000"
              type: DEPENDENT
              delay: "0"
              master_item:
                key: mitigation.metrics
              tags:
                - tag: component
                  value: sources
          trigger_prototypes: []
          graph_prototypes:
            - uuid: 96029944780f4cda8f6b542a7f47a4c2
              name: Work of {#ID} in {#UNIT}
              show_triggers: "NO"
              ymin_type_1: FIXED
              graph_items:
                - sortorder: "0"
                  color: 37872D
                  item:
                    host: mitigation_exporter by HTTP
                    key: mitigation.work[{#SOURCE},{#SERVER},{#UNIT}]
        - uuid: d407e51d6c1543b8838f92477521948e
          name: Probes
          key: mitigation.probes.discovery
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          preprocessing:
            - type: PROMETHEUS_TO_JSON
              parameters:
                - '{__name__=~"^(mitigation_probe_up)$"}'
            - type: JAVASCRIPT
              parameters:
                - |-
                  var rows = JSON.parse(value);
                  rows.forEach(function (row) { row.labels = row.labels || {}; });
                  return JSON.stringify(rows.map(function (row) {
                    return {'{#PROBE}': row.labels.probe || ''};
                  }));
            - type: DISCARD_UNCHANGED_HEARTBEAT
              parameters:
                - 1h
          item_prototypes:
            - uuid: f8dc3679e0c948008401cfed7b321ca8
              history: 31d
              name: Probe {#PROBE}, quiet
              key: mitigation.probe[{#PROBE}]
              description: Time of one operation when the host is quiet, at the last hour's mean clock. Watch this one for changes.
              value_type: FLOAT
              units: "!ns"
              preprocessing:
                - type: PROMETHEUS_PATTERN
                  parameters:
                    - mitigation_probe_quiet_seconds{probe="{#PROBE}"}
                    - value
                    - ""
                  error_handler: DISCARD_VALUE
                - type: MULTIPLIER
                  parameters:
                    - "1000000000"
              type: DEPENDENT
              delay: "0"
              master_item:
                key: mitigation.metrics
              tags:
                - tag: component
                  value: probes
          trigger_prototypes: []
          graph_prototypes:
            - uuid: f0ecee667a3e400e851efba61cb6bd71
              name: Probe {#PROBE}
              show_triggers: "NO"
              ymin_type_1: FIXED
              graph_items:
                - sortorder: "0"
                  color: 1F60C4
                  item:
                    host: mitigation_exporter by HTTP
                    key: mitigation.probe[{#PROBE}]
        - uuid: 7f97e1fc78a44d6e8364989a1c9b6241
          name: Collectors
          key: mitigation.collectors.discovery
          type: DEPENDENT
          delay: "0"
          master_item:
            key: mitigation.metrics
          preprocessing:
            - type: PROMETHEUS_TO_JSON
              parameters:
                - '{__name__=~"^(mitigation_collector_up)$"}'
            - type: JAVASCRIPT
              parameters:
                - |-
                  var rows = JSON.parse(value);
                  rows.forEach(function (row) { row.labels = row.labels || {}; });
                  return JSON.stringify(rows.map(function (row) {
                    return {'{#COLLECTOR}': row.labels.collector || '', '{#SERVER}': row.labels.server || '', '{#ID}': row.labels.collector + (row.labels.server ? ':' + row.labels.server : '')};
                  }));
            - type: DISCARD_UNCHANGED_HEARTBEAT
              parameters:
                - 1h
          item_prototypes:
            - uuid: d56ec7144d844fe6804aae4340d8c403
              history: 31d
              name: Collector {#ID} works
              key: mitigation.collector[{#COLLECTOR},{#SERVER}]
              description: Whether the collector read its source. Absent if it is off, or this host has no such source.
              value_type: FLOAT
              preprocessing:
                - type: PROMETHEUS_PATTERN
                  parameters:
                    - mitigation_collector_up{collector="{#COLLECTOR}",server="{#SERVER}"}
                    - value
                    - ""
                  error_handler: DISCARD_VALUE
              type: DEPENDENT
              delay: "0"
              master_item:
                key: mitigation.metrics
              tags:
                - tag: component
                  value: collectors
          trigger_prototypes:
            - uuid: 946fc7b00b51464f8105615e3e393cbf
              expression: count(/mitigation_exporter by HTTP/mitigation.collector[{#COLLECTOR},{#SERVER}],{$MITIGATION.FOR.COLLECTOR_DOWN},"eq",0)>0 and count(/mitigation_exporter by HTTP/mitigation.collector[{#COLLECTOR},{#SERVER}],{$MITIGATION.FOR.COLLECTOR_DOWN},"eq",0)=count(/mitigation_exporter by HTTP/mitigation.collector[{#COLLECTOR},{#SERVER}],{$MITIGATION.FOR.COLLECTOR_DOWN}) and count(/mitigation_exporter by HTTP/mitigation.collector[{#COLLECTOR},{#SERVER}],{$MITIGATION.FOR.COLLECTOR_DOWN}:now-{$MITIGATION.FOR.COLLECTOR_DOWN})>0 and nodata(/mitigation_exporter by HTTP/mitigation.collector[{#COLLECTOR},{#SERVER}],1h)=0
              name: "A part of the exporter is failing: {#ID}"
              priority: WARNING
              description: "Read the cause on the exporter's status page or in its log. Runbook: /usr/share/doc/mitigation-exporter/docs/alerts.md#mitigationcollectordown"
              tags:
                - tag: alert
                  value: MitigationCollectorDown
          graph_prototypes: []
      macros:
        - macro: "{$MITIGATION.SCHEME}"
          value: http
          description: http or https. With https, the certificate must be valid for the host's address.
        - macro: "{$MITIGATION.PORT}"
          value: "15754"
          description: The port in --web.listen-address.
        - macro: "{$MITIGATION.PATH}"
          value: /metrics
          description: As in --web.telemetry-path.
        - macro: "{$MITIGATION.INTERVAL}"
          value: 1m
          description: The exporter's rates cover about a minute, so a longer interval leaves time out.
        - macro: "{$MITIGATION.USER}"
          value: ""
          description: A user from the exporter's web configuration, if it has any.
        - macro: "{$MITIGATION.PASSWORD}"
          type: SECRET_TEXT
          description: That user's password.
        - macro: "{$MITIGATION.CLIENT_CERT}"
          value: ""
          description: A file in the server's SSLCertLocation, if the exporter asks for a client certificate.
        - macro: "{$MITIGATION.CLIENT_KEY}"
          value: ""
          description: Its key, a file in the server's SSLKeyLocation.
        - macro: "{$MITIGATION.FOR.PROBES_STALE}"
          value: 30m
          description: How long this must last before its trigger fires.
        - macro: "{$MITIGATION.FOR.COLLECTOR_DOWN}"
          value: 30m
          description: How long this must last before its trigger fires.
        - macro: "{$MITIGATION.FOR.RELOAD_FAILED}"
          value: 15m
          description: How long this must last before its trigger fires.
        - macro: "{$MITIGATION.FOR.EXPORTER_DOWN}"
          value: 20m
          description: How long this must last before its trigger fires.
        - macro: "{$MITIGATION.FOR.PATCH_REGRESSION}"
          value: 3h
          description: How long this must last before its trigger fires.
        - macro: "{$MITIGATION.FOR.OVERHEAD_HIGH}"
          value: 4h
          description: How long this must last before its trigger fires.
      dashboards:
        - uuid: 111381aa92164c6180e32ea9de953e94
          name: Mitigations
          auto_start: "NO"
          pages:
            - name: Cost and last patch
              widgets:
                - type: ITEM
                  name: Mitigations' share of busy CPU time
                  x: "0"
                  "y": "0"
                  width: "9"
                  height: "2"
                  fields:
                    - type: ITEM
                      name: itemid
                      value:
                        host: mitigation_exporter by HTTP
                        key: mitigation.overhead.words
                    - type: INTEGER
                      name: show
                      value: "2"
                    - type: INTEGER
                      name: show
                      value: "3"
                    - type: INTEGER
                      name: adv_conf
                      value: "1"
                    - type: INTEGER
                      name: value_size
                      value: "24"
                - type: ITEM
                  name: Last patch
                  x: "9"
                  "y": "0"
                  width: "4"
                  height: "2"
                  fields:
                    - type: ITEM
                      name: itemid
                      value:
                        host: mitigation_exporter by HTTP
                        key: mitigation.patch.verdict
                    - type: INTEGER
                      name: show
                      value: "2"
                    - type: INTEGER
                      name: show
                      value: "3"
                    - type: INTEGER
                      name: adv_conf
                      value: "1"
                    - type: INTEGER
                      name: value_size
                      value: "24"
                - type: ITEM
                  name: Change at equal load
                  x: "13"
                  "y": "0"
                  width: "11"
                  height: "2"
                  fields:
                    - type: ITEM
                      name: itemid
                      value:
                        host: mitigation_exporter by HTTP
                        key: mitigation.patch.words
                    - type: INTEGER
                      name: show
                      value: "2"
                    - type: INTEGER
                      name: show
                      value: "3"
                    - type: INTEGER
                      name: adv_conf
                      value: "1"
                    - type: INTEGER
                      name: value_size
                      value: "15"
                - type: ITEM
                  name: Open flaws
                  x: "0"
                  "y": "2"
                  width: "9"
                  height: "2"
                  fields:
                    - type: ITEM
                      name: itemid
                      value:
                        host: mitigation_exporter by HTTP
                        key: mitigation.flaws.open
                    - type: INTEGER
                      name: show
                      value: "2"
                    - type: INTEGER
                      name: show
                      value: "3"
                    - type: INTEGER
                      name: adv_conf
                      value: "1"
                    - type: INTEGER
                      name: value_size
                      value: "15"
                - type: ITEM
                  name: Kernel
                  x: "9"
                  "y": "2"
                  width: "4"
                  height: "2"
                  fields:
                    - type: ITEM
                      name: itemid
                      value:
                        host: mitigation_exporter by HTTP
                        key: mitigation.kernel
                    - type: INTEGER
                      name: show
                      value: "2"
                    - type: INTEGER
                      name: show
                      value: "3"
                    - type: INTEGER
                      name: adv_conf
                      value: "1"
                    - type: INTEGER
                      name: value_size
                      value: "15"
                - type: ITEM
                  name: Active mechanisms
                  x: "13"
                  "y": "2"
                  width: "11"
                  height: "2"
                  fields:
                    - type: ITEM
                      name: itemid
                      value:
                        host: mitigation_exporter by HTTP
                        key: mitigation.mechanisms
                    - type: INTEGER
                      name: show
                      value: "2"
                    - type: INTEGER
                      name: show
                      value: "3"
                    - type: INTEGER
                      name: adv_conf
                      value: "1"
                    - type: INTEGER
                      name: value_size
                      value: "15"
                - type: GRAPH_CLASSIC
                  x: "0"
                  "y": "4"
                  width: "12"
                  height: "5"
                  fields:
                    - type: GRAPH
                      name: graphid
                      value:
                        host: mitigation_exporter by HTTP
                        name: Mitigations' share of busy CPU time
                - type: GRAPH_CLASSIC
                  x: "12"
                  "y": "4"
                  width: "12"
                  height: "5"
                  fields:
                    - type: GRAPH
                      name: graphid
                      value:
                        host: mitigation_exporter by HTTP
                        name: Change at equal load since the last patch
                - type: GRAPH_CLASSIC
                  x: "0"
                  "y": "9"
                  width: "12"
                  height: "5"
                  fields:
                    - type: GRAPH
                      name: graphid
                      value:
                        host: mitigation_exporter by HTTP
                        name: Plain CPU time, which follows traffic
                - type: GRAPH_CLASSIC
                  x: "12"
                  "y": "9"
                  width: "12"
                  height: "5"
                  fields:
                    - type: GRAPH
                      name: graphid
                      value:
                        host: mitigation_exporter by HTTP
                        name: Cost of a system call
            - name: Services
              widgets:
                - type: GRAPH_PROTOTYPE
                  x: "0"
                  "y": "0"
                  width: "24"
                  height: "15"
                  fields:
                    - type: INTEGER
                      name: columns
                      value: "2"
                    - type: INTEGER
                      name: rows
                      value: "3"
                    - type: GRAPH_PROTOTYPE
                      name: graphid
                      value:
                        host: mitigation_exporter by HTTP
                        name: Part of the overhead that {#SERVICE} pays
            - name: Work
              widgets:
                - type: GRAPH_PROTOTYPE
                  x: "0"
                  "y": "0"
                  width: "24"
                  height: "15"
                  fields:
                    - type: INTEGER
                      name: columns
                      value: "2"
                    - type: INTEGER
                      name: rows
                      value: "3"
                    - type: GRAPH_PROTOTYPE
                      name: graphid
                      value:
                        host: mitigation_exporter by HTTP
                        name: Work of {#ID} in {#UNIT}
            - name: Probes
              widgets:
                - type: GRAPH_PROTOTYPE
                  x: "0"
                  "y": "0"
                  width: "24"
                  height: "15"
                  fields:
                    - type: INTEGER
                      name: columns
                      value: "2"
                    - type: INTEGER
                      name: rows
                      value: "3"
                    - type: GRAPH_PROTOTYPE
                      name: graphid
                      value:
                        host: mitigation_exporter by HTTP
                        name: Probe {#PROBE}
  triggers:
    - uuid: 2b1b1b40fa94420f8c27dafbc6e1bc41
      expression: count(/mitigation_exporter by HTTP/mitigation.probes.stale,{$MITIGATION.FOR.PROBES_STALE},"gt",0)>0 and count(/mitigation_exporter by HTTP/mitigation.probes.stale,{$MITIGATION.FOR.PROBES_STALE},"gt",0)=count(/mitigation_exporter by HTTP/mitigation.probes.stale,{$MITIGATION.FOR.PROBES_STALE}) and count(/mitigation_exporter by HTTP/mitigation.probes.stale,{$MITIGATION.FOR.PROBES_STALE}:now-{$MITIGATION.FOR.PROBES_STALE})>0
      name: Probes have no current timing
      priority: INFO
      description: "Read the probe's error on the status page. If there is none, raise --probe.budget or remove any CPU quota. Runbook: /usr/share/doc/mitigation-exporter/docs/alerts.md#mitigationprobesstale"
      tags:
        - tag: alert
          value: MitigationProbesStale
    - uuid: 25a43b4da3b44e318d27ca823eb7b348
      expression: count(/mitigation_exporter by HTTP/mitigation.profiler.up,{$MITIGATION.FOR.COLLECTOR_DOWN},"eq",0)>0 and count(/mitigation_exporter by HTTP/mitigation.profiler.up,{$MITIGATION.FOR.COLLECTOR_DOWN},"eq",0)=count(/mitigation_exporter by HTTP/mitigation.profiler.up,{$MITIGATION.FOR.COLLECTOR_DOWN}) and count(/mitigation_exporter by HTTP/mitigation.profiler.up,{$MITIGATION.FOR.COLLECTOR_DOWN}:now-{$MITIGATION.FOR.COLLECTOR_DOWN})>0 and nodata(/mitigation_exporter by HTTP/mitigation.profiler.up,1h)=0
      name: "A part of the exporter is failing: the profiler"
      priority: WARNING
      description: "Read the cause on the exporter's status page or in its log. Runbook: /usr/share/doc/mitigation-exporter/docs/alerts.md#mitigationcollectordown"
      tags:
        - tag: alert
          value: MitigationCollectorDown
    - uuid: 4c8a18823da54dcf85c1960e9974c4b4
      expression: count(/mitigation_exporter by HTTP/mitigation.history.up,{$MITIGATION.FOR.COLLECTOR_DOWN},"eq",0)>0 and count(/mitigation_exporter by HTTP/mitigation.history.up,{$MITIGATION.FOR.COLLECTOR_DOWN},"eq",0)=count(/mitigation_exporter by HTTP/mitigation.history.up,{$MITIGATION.FOR.COLLECTOR_DOWN}) and count(/mitigation_exporter by HTTP/mitigation.history.up,{$MITIGATION.FOR.COLLECTOR_DOWN}:now-{$MITIGATION.FOR.COLLECTOR_DOWN})>0 and nodata(/mitigation_exporter by HTTP/mitigation.history.up,1h)=0
      name: "A part of the exporter is failing: the history"
      priority: WARNING
      description: "Read the cause on the exporter's status page or in its log. Runbook: /usr/share/doc/mitigation-exporter/docs/alerts.md#mitigationcollectordown"
      tags:
        - tag: alert
          value: MitigationCollectorDown
    - uuid: 969134e6a6f746d78e240a6c71800ee1
      expression: count(/mitigation_exporter by HTTP/mitigation.reload.ok,{$MITIGATION.FOR.RELOAD_FAILED},"eq",0)>0 and count(/mitigation_exporter by HTTP/mitigation.reload.ok,{$MITIGATION.FOR.RELOAD_FAILED},"eq",0)=count(/mitigation_exporter by HTTP/mitigation.reload.ok,{$MITIGATION.FOR.RELOAD_FAILED}) and count(/mitigation_exporter by HTTP/mitigation.reload.ok,{$MITIGATION.FOR.RELOAD_FAILED}:now-{$MITIGATION.FOR.RELOAD_FAILED})>0 and nodata(/mitigation_exporter by HTTP/mitigation.reload.ok,1h)=0
      name: The exporter cannot read its changed settings
      priority: WARNING
      description: "Read the cause in the exporter's log, mend the file, and run `systemctl reload mitigation_exporter`. Runbook: /usr/share/doc/mitigation-exporter/docs/alerts.md#mitigationreloadfailed"
      tags:
        - tag: alert
          value: MitigationReloadFailed
    - uuid: 014ffb7abdba460d883007268d9d5982
      expression: nodata(/mitigation_exporter by HTTP/mitigation.up,{$MITIGATION.FOR.EXPORTER_DOWN})=1
      name: The exporter does not answer
      priority: WARNING
      description: "Run `systemctl status mitigation_exporter` on the host, or look at the exporter's pod. Runbook: /usr/share/doc/mitigation-exporter/docs/alerts.md#mitigationexporterdown"
      tags:
        - tag: alert
          value: MitigationExporterDown
    - uuid: c8648405913e41148be9932ef4889949
      expression: count(/mitigation_exporter by HTTP/mitigation.patch.verdict,{$MITIGATION.FOR.PATCH_REGRESSION},"eq","regression")>0 and count(/mitigation_exporter by HTTP/mitigation.patch.verdict,{$MITIGATION.FOR.PATCH_REGRESSION},"eq","regression")=count(/mitigation_exporter by HTTP/mitigation.patch.verdict,{$MITIGATION.FOR.PATCH_REGRESSION}) and count(/mitigation_exporter by HTTP/mitigation.patch.verdict,{$MITIGATION.FOR.PATCH_REGRESSION}:now-{$MITIGATION.FOR.PATCH_REGRESSION})>0 and count(/mitigation_exporter by HTTP/mitigation.patch.time,1h)>0 and now()-last(/mitigation_exporter by HTTP/mitigation.patch.time)<16d
      name: The last patch made the same work cost more
      priority: WARNING
      description: "Hold the rollout. Run `mitigation_exporter report` on the host, and `rollout` on its job. Runbook: /usr/share/doc/mitigation-exporter/docs/alerts.md#mitigationpatchregression"
      tags:
        - tag: alert
          value: MitigationPatchRegression
    - uuid: 43b7bf618e4b459e8e3fa0cfce47414d
      expression: find(/mitigation_exporter by HTTP/mitigation.advice,,"like","pti_without_pcid")=1
      name: PTI is on without PCID, so every system call empties the TLB
      priority: WARNING
      description: "Expose pcid and invpcid in the guest's CPU model, or remove nopcid from the boot flags. Runbook: /usr/share/doc/mitigation-exporter/docs/alerts.md#mitigationptiwithoutpcid"
      tags:
        - tag: alert
          value: MitigationPtiWithoutPcid
    - uuid: 9c67dd2bd86b45a086a9e21891123fd9
      expression: nodata(/mitigation_exporter by HTTP/mitigation.overhead.low,1h)=0 and count(/mitigation_exporter by HTTP/mitigation.overhead.low,{$MITIGATION.FOR.OVERHEAD_HIGH}:now-{$MITIGATION.FOR.OVERHEAD_HIGH})>0 and avg(/mitigation_exporter by HTTP/mitigation.overhead.low,{$MITIGATION.FOR.OVERHEAD_HIGH})>10 and avg(/mitigation_exporter by HTTP/mitigation.busy,{$MITIGATION.FOR.OVERHEAD_HIGH})*last(/mitigation_exporter by HTTP/mitigation.cpus)>50
      name: Mitigations take over a tenth of busy CPU time
      priority: INFO
      description: "Read the advice on the exporter's status page. If none lowers the cost, put it in your capacity plan. Runbook: /usr/share/doc/mitigation-exporter/docs/alerts.md#mitigationoverheadhigh"
      tags:
        - tag: alert
          value: MitigationOverheadHigh
    - uuid: ffd97483c34149718cc980fb83f1815c
      expression: trendcount(/mitigation_exporter by HTTP/mitigation.cpu[system],1d:now/d-7d)>0 and trendavg(/mitigation_exporter by HTTP/mitigation.cpu[system],1d:now/d)>2 and trendavg(/mitigation_exporter by HTTP/mitigation.cpu[system],1d:now/d)>1.25*trendavg(/mitigation_exporter by HTTP/mitigation.cpu[system],1d:now/d-7d) and trendavg(/mitigation_exporter by HTTP/mitigation.cpu[system],1d:now/d)*trendavg(/mitigation_exporter by HTTP/mitigation.cpu[user],1d:now/d-7d)>1.25*trendavg(/mitigation_exporter by HTTP/mitigation.cpu[system],1d:now/d-7d)*trendavg(/mitigation_exporter by HTTP/mitigation.cpu[user],1d:now/d) and (trendavg(/mitigation_exporter by HTTP/mitigation.cpu[system],1d:now/d)+trendavg(/mitigation_exporter by HTTP/mitigation.cpu[user],1d:now/d))>1.02*(trendavg(/mitigation_exporter by HTTP/mitigation.cpu[system],1d:now/d-7d)+trendavg(/mitigation_exporter by HTTP/mitigation.cpu[user],1d:now/d-7d)) and (trendavg(/mitigation_exporter by HTTP/mitigation.cpu[system],1d:now/d)+trendavg(/mitigation_exporter by HTTP/mitigation.cpu[user],1d:now/d))*trendavg(/mitigation_exporter by HTTP/mitigation.cpu[user],1d:now/d-7d)>1.02*(trendavg(/mitigation_exporter by HTTP/mitigation.cpu[system],1d:now/d-7d)+trendavg(/mitigation_exporter by HTTP/mitigation.cpu[user],1d:now/d-7d))*trendavg(/mitigation_exporter by HTTP/mitigation.cpu[user],1d:now/d) and changecount(/mitigation_exporter by HTTP/mitigation.kernel,9d)=0 and not (count(/mitigation_exporter by HTTP/mitigation.patch.time,1h)>0 and now()-last(/mitigation_exporter by HTTP/mitigation.patch.time)<9d)
      name: System time rose against last week with no patch, by more than the load explains
      priority: WARNING
      description: "Look for a deployment, a new agent, auditing, or a move to another hypervisor. Runbook: /usr/share/doc/mitigation-exporter/docs/alerts.md#mitigationsystemtimerose"
      tags:
        - tag: alert
          value: MitigationSystemTimeRose
    - uuid: bdd4cb29d1234153829175ae6ce3e951
      expression: count(/mitigation_exporter by HTTP/mitigation.syscall.cycles,12h:now-13h)>0 and percentile(/mitigation_exporter by HTTP/mitigation.syscall.cycles,1h,50)>1.25*percentile(/mitigation_exporter by HTTP/mitigation.syscall.cycles,1d:now-1h,50)
      name: A system call has become dearer
      priority: INFO
      description: "After a patch, wait for the verdict. Otherwise look for auditing, tracing, a seccomp filter or a migration. Runbook: /usr/share/doc/mitigation-exporter/docs/alerts.md#mitigationsyscallcostrose"
      tags:
        - tag: alert
          value: MitigationSyscallCostRose
  graphs:
    - uuid: 8e383ddeaaed43fc827c5c18a60bbaaa
      name: Mitigations' share of busy CPU time
      show_triggers: "NO"
      ymin_type_1: FIXED
      graph_items:
        - sortorder: "0"
          color: 1F60C4
          item:
            host: mitigation_exporter by HTTP
            key: mitigation.overhead
        - sortorder: "1"
          color: 1F60C4
          drawtype: DASHED_LINE
          item:
            host: mitigation_exporter by HTTP
            key: mitigation.overhead.low
        - sortorder: "2"
          color: 1F60C4
          drawtype: DASHED_LINE
          item:
            host: mitigation_exporter by HTTP
            key: mitigation.overhead.high
    - uuid: db72e3e8f640498e891b69af58634156
      name: Change at equal load since the last patch
      show_triggers: "NO"
      graph_items:
        - sortorder: "0"
          color: 1F60C4
          item:
            host: mitigation_exporter by HTTP
            key: mitigation.patch.change[cpu]
        - sortorder: "1"
          color: 1F60C4
          drawtype: DASHED_LINE
          item:
            host: mitigation_exporter by HTTP
            key: mitigation.patch.change.low[cpu]
        - sortorder: "2"
          color: 1F60C4
          drawtype: DASHED_LINE
          item:
            host: mitigation_exporter by HTTP
            key: mitigation.patch.change.high[cpu]
        - sortorder: "3"
          color: C4162A
          item:
            host: mitigation_exporter by HTTP
            key: mitigation.patch.change[system]
        - sortorder: "4"
          color: C4162A
          drawtype: DASHED_LINE
          item:
            host: mitigation_exporter by HTTP
            key: mitigation.patch.change.low[system]
        - sortorder: "5"
          color: C4162A
          drawtype: DASHED_LINE
          item:
            host: mitigation_exporter by HTTP
            key: mitigation.patch.change.high[system]
    - uuid: 860dcb4ffe59447b874fb054adc79eaf
      name: Plain CPU time, which follows traffic
      show_triggers: "NO"
      ymin_type_1: FIXED
      graph_items:
        - sortorder: "0"
          color: 37872D
          item:
            host: mitigation_exporter by HTTP
            key: mitigation.cpu[user]
        - sortorder: "1"
          color: C4162A
          item:
            host: mitigation_exporter by HTTP
            key: mitigation.cpu[system]
        - sortorder: "2"
          color: "808080"
          item:
            host: mitigation_exporter by HTTP
            key: mitigation.cpu[steal]
    - uuid: 170872609ff34ec884b4aaa4d830c31c
      name: Cost of a system call
      show_triggers: "NO"
      ymin_type_1: FIXED
      graph_items:
        - sortorder: "0"
          color: 1F60C4
          item:
            host: mitigation_exporter by HTTP
            key: mitigation.syscall.cycles
