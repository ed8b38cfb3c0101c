"""Puts made-up hosts into Zabbix's history and trends."""
from collections import defaultdict
from statistics import mean

FLOAT, CHAR, UNSIGNED = 0, 1, 3
AGENT = {"system": "system.cpu.util[,system]", "user": "system.cpu.util[,user]", "tps": "shop.orders"}
OURS = {"system": "mitigation.cpu[system]", "user": "mitigation.cpu[user]"}
OURS["tps"] = "mitigation.work[postgres,,transactions]"


def store(zabbix, name, rows, keys=AGENT, history_from=0, **properties):
    """Values older than `history_from` are only in the trends, as after housekeeping."""
    host = zabbix.add_host(name, **properties)

    def new_item(key, kind):
        [item] = zabbix.call("item.create", hostid=host, name=key.title(), key_=key, type=2, value_type=kind)["itemids"]
        return lambda name, values: f"COPY {name} FROM stdin;\n" + "".join(f"{item}\t{v}\n" for v in values) + "\\.\n"

    recent = [row for row in rows if row["time"] >= history_from]
    script = ""
    for column, key in keys.items():
        copy, hours = new_item(key, FLOAT), defaultdict(list)
        for row in rows:
            hours[row["time"] // 3600 * 3600].append(row[column])
        script += copy("history (itemid, clock, value)", (f"{row['time']}\t{row[column]}" for row in recent))
        script += copy("trends", (f"{at}\t{len(v)}\t{min(v)}\t{mean(v)}\t{max(v)}" for at, v in hours.items()))
    key, text = ("mitigation.kernel", "{}") if keys is OURS else ("system.uname", f"Linux {name} {{}} #1 SMP x86_64")
    kernels = (f"{row['time']}\t{text.format(row['kernel'])}" for row in recent)
    script += new_item(key, CHAR)("history_str (itemid, clock, value)", kernels)
    boots = {row["kernel"]: row["time"] for row in reversed(rows)}
    hourly = {row["time"] // 3600 * 3600: boots[row["kernel"]] for row in rows}
    copy = new_item("system.boottime", UNSIGNED)
    zabbix.script(script + copy("trends_uint", (f"{at}\t1\t{boot}\t{boot}\t{boot}" for at, boot in hourly.items())))
