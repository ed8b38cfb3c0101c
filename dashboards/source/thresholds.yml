# The thresholds of the rules, the alerts, the dashboards and the Zabbix triggers. Run tools/dashboards after a change.
# dashboards/README.md gives their reasons.

# These must be the exporter's own --compare flags, with times in whole days. A test holds them against its defaults.
compare:
  before: 7d
  settle: 1d
  after: 14d
  min-change: 0.06

# This repeats the exporter's constant model::ruled_out_by_unchanged.
unchanged: 0.1

# MitigationWaveRegression needs this many hosts on each side. It fires within hours if this share of the patched hosts
# rose by this much, which is more than cold caches explain.
fewestHosts: 3
hurtShare: 0.15
hurtChange: 0.15

# MitigationOverheadHigh fires above both of these. Its summary calls the first "a tenth".
highOverhead: 0.1
leastBusyCores: 0.5

# MitigationSystemTimeRose fires on this rise, on hosts that have this share of system time, if all CPU time rose by the
# last of these.
systemTimeRise: 0.25
leastSystemTime: 0.02
leastBusyRise: 0.02

# MitigationSyscallCostRose fires on this rise.
syscallCostRise: 0.25
