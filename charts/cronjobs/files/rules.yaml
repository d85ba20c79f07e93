# Generated from alerts/alert_source by `make generate`.
# templates/_alerts.tpl fills in the words between double underscores.
rules:
# Memory is read with a range, which outlasts a restart of Prometheus, and is written again at each
# evaluation, which carries it through a day without the exporter.
- record: cronproof:previously_seen_at
  expr: |
    last_over_time(cronjob:seen_at:seconds{cronproof_release=__RELEASE__}[2h]) > time() - 86400

# The last scrape that had the CronJob. Alerts use it as the clock, so old data never starts one.
- record: cronjob:seen_at:seconds
  expr: |
    max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) ((label_replace(timestamp(kube_cronjob_info{namespace=__NAMESPACE__, exported_namespace=""}) or timestamp(kube_cronjob_info{exported_namespace=__NAMESPACE__}), "namespace", "$1", "exported_namespace", "(.+)") and on (namespace, cronjob) cronjob:grace:seconds{cronproof_release=__RELEASE__}) or (label_replace(timestamp(kube_cronjob_created{namespace=__NAMESPACE__, exported_namespace=""}) or timestamp(kube_cronjob_created{exported_namespace=__NAMESPACE__}), "namespace", "$1", "exported_namespace", "(.+)") and on (namespace, cronjob) cronjob:grace:seconds{cronproof_release=__RELEASE__})) or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:previously_seen_at{cronproof_release=__RELEASE__}

# Never succeeded, where kube_cronjob_created is denied, as it is on OpenShift.
- record: cronproof:undated
  expr: |
    group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (
      (label_replace(kube_cronjob_info{namespace=__NAMESPACE__, exported_namespace=""} or kube_cronjob_info{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)") and on (namespace, cronjob) cronjob:grace:seconds{cronproof_release=__RELEASE__}) unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (label_replace(kube_cronjob_status_last_successful_time{namespace=__NAMESPACE__, exported_namespace=""} or kube_cronjob_status_last_successful_time{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)") and on (namespace, cronjob) cronjob:grace:seconds{cronproof_release=__RELEASE__}) unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (label_replace(kube_cronjob_created{namespace=__NAMESPACE__, exported_namespace=""} or kube_cronjob_created{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)") and on (namespace, cronjob) cronjob:grace:seconds{cronproof_release=__RELEASE__})
    )

# Stands in for the creation, which came before every slot and every scrape that was seen. One that was
# away, or had a run, and now has missed nothing, is a new CronJob of the same name.
- record: cronproof:created_by
  expr: |
    min by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (
      (
        label_replace((label_replace(kube_cronjob_status_last_schedule_time{namespace=__NAMESPACE__, exported_namespace=""} or kube_cronjob_status_last_schedule_time{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)") and on (namespace, cronjob) cronjob:grace:seconds{cronproof_release=__RELEASE__}) - 1, "bound", "last", "", "")
        or label_replace((label_replace(kube_cronjob_next_schedule_time{namespace=__NAMESPACE__, exported_namespace=""} or kube_cronjob_next_schedule_time{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)") and on (namespace, cronjob) cronjob:grace:seconds{cronproof_release=__RELEASE__}) - 1 > -1e10, "bound", "next", "", "")
        or label_replace(cronjob:seen_at:seconds{cronproof_release=__RELEASE__}, "bound", "seen", "", "")
        or last_over_time(cronproof:created_by{cronproof_release=__RELEASE__}[2h]) unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (
          (label_replace(kube_cronjob_next_schedule_time{namespace=__NAMESPACE__, exported_namespace=""} or kube_cronjob_next_schedule_time{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)") and on (namespace, cronjob) cronjob:grace:seconds{cronproof_release=__RELEASE__}) > time() and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:away{cronproof_release=__RELEASE__} or cronproof:last_slot{cronproof_release=__RELEASE__})
          unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (label_replace(kube_cronjob_status_last_schedule_time{namespace=__NAMESPACE__, exported_namespace=""} or kube_cronjob_status_last_schedule_time{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)") and on (namespace, cronjob) cronjob:grace:seconds{cronproof_release=__RELEASE__})
        )
      )
      and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:undated{cronproof_release=__RELEASE__}
    )

# The last success, else the creation.
- record: cronjob:settled_at:seconds
  expr: |
    max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (
      (label_replace(kube_cronjob_status_last_successful_time{namespace=__NAMESPACE__, exported_namespace=""} or kube_cronjob_status_last_successful_time{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)") and on (namespace, cronjob) cronjob:grace:seconds{cronproof_release=__RELEASE__}) or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (label_replace(kube_cronjob_created{namespace=__NAMESPACE__, exported_namespace=""} or kube_cronjob_created{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)") and on (namespace, cronjob) cronjob:grace:seconds{cronproof_release=__RELEASE__}) or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:created_by{cronproof_release=__RELEASE__}
    )

# Remembered but no longer reported, because the CronJob or the exporter is gone.
- record: cronproof:away
  expr: |
    cronjob:seen_at:seconds{cronproof_release=__RELEASE__} unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronjob:settled_at:seconds{cronproof_release=__RELEASE__}

- record: cronproof:ignored
  expr: |
    cronjob:seen_at:seconds{cronproof_release=__RELEASE__} <= time() - 420

# With the job's routing labels. The timestamp leaves out those from before an upgrade.
- record: cronproof:watched
  expr: |
    cronjob:expected:info{cronproof_release=__RELEASE__} and timestamp(cronjob:expected:info{cronproof_release=__RELEASE__}) == time()

# The latest slot that got a Job.
- record: cronproof:last_slot
  expr: |
    max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) ((label_replace(kube_cronjob_status_last_schedule_time{namespace=__NAMESPACE__, exported_namespace=""} or kube_cronjob_status_last_schedule_time{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)") and on (namespace, cronjob) cronjob:grace:seconds{cronproof_release=__RELEASE__}))

# When the schedule and zone in the labels took effect; -Inf for those that the CronJob was first seen
# with.
- record: cronproof:schedule_since
  expr: |
    (last_over_time(cronproof:schedule_since{cronproof_release=__RELEASE__}[2h]) and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, schedule, timezone) (label_replace(kube_cronjob_info{namespace=__NAMESPACE__, exported_namespace=""} or kube_cronjob_info{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)") and on (namespace, cronjob) cronjob:grace:seconds{cronproof_release=__RELEASE__}))
    or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, schedule, timezone)
    group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, schedule, timezone) ((label_replace(kube_cronjob_info{namespace=__NAMESPACE__, exported_namespace=""} or kube_cronjob_info{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)") and on (namespace, cronjob) cronjob:grace:seconds{cronproof_release=__RELEASE__}))
      * on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) group_left () (cronproof:previously_seen_at{cronproof_release=__RELEASE__} or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronjob:seen_at:seconds{cronproof_release=__RELEASE__} - Inf)
    or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:schedule_since{cronproof_release=__RELEASE__} and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:away{cronproof_release=__RELEASE__})

# The exporter's next slot, for a schedule that names its hours, where it may differ from the
# controller's.
- record: cronproof:claimed_slot
  expr: |
    group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, schedule, timezone) (cronproof:schedule_since{cronproof_release=__RELEASE__, schedule=~`[^@ ]+ ([0-9]|\*/).*|@(daily|midnight|weekly|monthly|yearly|annually)`, timezone!~"(Etc/)?(UTC|GMT)"})
    * on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) group_left () max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) ((label_replace(kube_cronjob_next_schedule_time{namespace=__NAMESPACE__, exported_namespace=""} or kube_cronjob_next_schedule_time{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)") and on (namespace, cronjob) cronjob:grace:seconds{cronproof_release=__RELEASE__})) > -1e10

# For one that has passed, its zone, its time as 1MMDDWHH and the schedule, in one label for a pattern
# to compare.
- record: cronproof:claimed_date
  expr: |
    label_join(
      count_values by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, schedule, timezone) ("date",
        1e7 + 1e5 * month(cronproof:claimed_slot{cronproof_release=__RELEASE__} <= time()) + 1e3 * day_of_month(cronproof:claimed_slot{cronproof_release=__RELEASE__})
        + 100 * day_of_week(cronproof:claimed_slot{cronproof_release=__RELEASE__}) + hour(cronproof:claimed_slot{cronproof_release=__RELEASE__})
      ),
      "slot", " ", "timezone", "date", "schedule"
    )

# The controller has no such slot. From 2.19 the exporter counts a time that a clock change skips. And
# it may read the schedule in another zone, so that a once-a-day time is not whole days after the last
# slot.
- record: cronproof:false_slot
  expr: |
    label_replace(group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:claimed_date{cronproof_release=__RELEASE__, slot=~`(Africa/(Cairo)|(Egypt)) 1(04(23|24|25|26|27|28|29)422) [^ ]+ (0?0(,(1[0-9]|2[0-3]|[5-9])[^ ]*)?|\*/2) .+|(Africa/(Ceuta)|Arctic/(Longyearbyen)|Atlantic/(Jan_Mayen)|(CET)|Europe/(Amsterdam|Andorra|Belgrade|Berlin|Bratislava|Brussels|Budapest|Busingen|Copenhagen|Gibraltar|Ljubljana|Luxembourg|Madrid|Malta|Monaco|Oslo|Paris|Podgorica|Prague|Rome|San_Marino|Sarajevo|Skopje|Stockholm|Tirane|Vaduz|Vatican|Vienna|Warsaw|Zagreb|Zurich)|(MET|Poland)) 1(03(25|26|27|28|29|30|31)001) [^ ]+ (0?2(,(1[0-9]|2[0-3]|[5-9])[^ ]*)?|\*/2) .+|(America/(Adak|Atka)|US/(Aleutian)) 1(03(08|09|10|11|12|13|14)012) [^ ]+ (0?2(,(1[0-9]|2[0-3]|[5-9])[^ ]*)?|\*/2) .+|(America/(Anchorage|Juneau|Metlakatla|Nome|Sitka|Yakutat)|US/(Alaska)) 1(03(08|09|10|11|12|13|14)011) [^ ]+ (0?2(,(1[0-9]|2[0-3]|[5-9])[^ ]*)?|\*/2) .+|(America/(Boise|Cambridge_Bay|Ciudad_Juarez|Denver|Shiprock)|(MST7MDT|Navajo)|US/(Mountain)) 1(03(08|09|10|11|12|13|14)009) [^ ]+ (0?2(,(1[0-9]|2[0-3]|[5-9])[^ ]*)?|\*/2) .+|(America/(Chicago|Indiana/Knox|Indiana/Tell_City|Knox_IN|Matamoros|Menominee|North_Dakota/Beulah|North_Dakota/Center|North_Dakota/New_Salem|Ojinaga|Rankin_Inlet|Resolute)|(CST6CDT)|US/(Central|Indiana-Starke)) 1(03(08|09|10|11|12|13|14)008) [^ ]+ (0?2(,(1[0-9]|2[0-3]|[5-9])[^ ]*)?|\*/2) .+|(America/(Detroit|Fort_Wayne|Grand_Turk|Indiana/Indianapolis|Indiana/Marengo|Indiana/Petersburg|Indiana/Vevay|Indiana/Vincennes|Indiana/Winamac|Indianapolis|Iqaluit|Kentucky/Louisville|Kentucky/Monticello|Louisville|Montreal|Nassau|New_York|Nipigon|Pangnirtung|Port-au-Prince|Thunder_Bay|Toronto)|Canada/(Eastern)|(EST5EDT)|US/(East-Indiana|Eastern|Michigan)) 1(03(08|09|10|11|12|13|14)007) [^ ]+ (0?2(,(1[0-9]|2[0-3]|[5-9])[^ ]*)?|\*/2) .+|(America/(Ensenada|Los_Angeles|Santa_Isabel|Tijuana)|Mexico/(BajaNorte)|(PST8PDT)|US/(Pacific)) 1(03(08|09|10|11|12|13|14)010) [^ ]+ (0?2(,(1[0-9]|2[0-3]|[5-9])[^ ]*)?|\*/2) .+|(America/(Glace_Bay|Goose_Bay|Halifax|Moncton|Thule)|Atlantic/(Bermuda)|Canada/(Atlantic)) 1(03(08|09|10|11|12|13|14)006) [^ ]+ (0?2(,(1[0-9]|2[0-3]|[5-9])[^ ]*)?|\*/2) .+|(America/(Godthab|Nuuk|Scoresbysund)) 1(03(25|26|27|28|29|30|31)001) [^ ]+ (0?23(,(1[0-9]|2[0-3]|[5-9])[^ ]*)?) .+|(America/(Havana)|(Cuba)) 1(03(08|09|10|11|12|13|14)005) [^ ]+ (0?0(,(1[0-9]|2[0-3]|[5-9])[^ ]*)?|\*/2) .+|(America/(Miquelon)) 1(03(08|09|10|11|12|13|14)005) [^ ]+ (0?2(,(1[0-9]|2[0-3]|[5-9])[^ ]*)?|\*/2) .+|(America/(Santiago)|Chile/(Continental)) 1(09(02|03|04|05|06|07|08)004) [^ ]+ (0?0(,(1[0-9]|2[0-3]|[5-9])[^ ]*)?|\*/2) .+|(America/(St_Johns)|Canada/(Newfoundland)) 1(03(08|09|10|11|12|13|14)005|03(08|09|10|11|12|13|14)006) [^ ]+ (0?2(,(1[0-9]|2[0-3]|[5-9])[^ ]*)?|\*/2) .+|(Antarctica/(Macquarie)|Australia/(ACT|Canberra|Currie|Hobart|Melbourne|NSW|Sydney|Tasmania|Victoria)) 1(09(30)616|10(01|02|03|04|05|06)616) [^ ]+ (0?2(,(1[0-9]|2[0-3]|[5-9])[^ ]*)?|\*/2) .+|(Antarctica/(McMurdo|South_Pole)|(NZ|NZ-CHAT)|Pacific/(Auckland|Chatham)) 1(09(23|24|25|26|27|28|29)614) [^ ]+ (0?2(,(1[0-9]|2[0-3]|[5-9])[^ ]*)?|\*/2) .+|(Asia/(Beirut)) 1(03(24|25|26|27|28|29|30)622) [^ ]+ (0?0(,(1[0-9]|2[0-3]|[5-9])[^ ]*)?|\*/2) .+|(Asia/(Famagusta|Nicosia)|(EET)|Europe/(Athens|Bucharest|Chisinau|Helsinki|Kiev|Kyiv|Mariehamn|Nicosia|Riga|Sofia|Tallinn|Tiraspol|Uzhgorod|Vilnius|Zaporozhye)) 1(03(25|26|27|28|29|30|31)001) [^ ]+ (0?3(,(1[0-9]|2[0-3]|[5-9])[^ ]*)?) .+|(Asia/(Gaza|Hebron)) 1(03(24|25|26|27|28|29|30)600) [^ ]+ (0?2(,(1[0-9]|2[0-3]|[5-9])[^ ]*)?|\*/2) .+|(Asia/(Jerusalem|Tel_Aviv)|(Israel)) 1(03(23|24|25|26|27|28|29)500) [^ ]+ (0?2(,(1[0-9]|2[0-3]|[5-9])[^ ]*)?|\*/2) .+|(Atlantic/(Azores)) 1(03(25|26|27|28|29|30|31)001) [^ ]+ (0?0(,(1[0-9]|2[0-3]|[5-9])[^ ]*)?|\*/2) .+|(Atlantic/(Canary|Faeroe|Faroe|Madeira)|(Eire)|Europe/(Belfast|Dublin|Guernsey|Isle_of_Man|Jersey|Lisbon|London)|(GB|GB-Eire|Portugal|WET)) 1(03(25|26|27|28|29|30|31)001) [^ ]+ (0?1(,(1[0-9]|2[0-3]|[5-9])[^ ]*)?) .+|(Australia/(Adelaide|Broken_Hill|South|Yancowinna)) 1(09(30)616|09(30)617|10(01|02|03|04|05|06)616|10(01|02|03|04|05|06)617) [^ ]+ (0?2(,(1[0-9]|2[0-3]|[5-9])[^ ]*)?|\*/2) .+|(Chile/(EasterIsland)|Pacific/(Easter)) 1(09(02|03|04|05|06|07|08)004) [^ ]+ (0?22(,(1[0-9]|2[0-3]|[5-9])[^ ]*)?|\*/2) .+|(Pacific/(Norfolk)) 1(09(30)615|10(01|02|03|04|05|06)615) [^ ]+ (0?2(,(1[0-9]|2[0-3]|[5-9])[^ ]*)?|\*/2) .+`}), "reason", "SkippedTime", "", "")
    or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) label_replace(
      group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (
        (cronproof:claimed_slot{cronproof_release=__RELEASE__, schedule=~`[0-9]+ [0-9]+ .+|@(daily|midnight|weekly|monthly|yearly|annually)`, timezone=~"|local"} - on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:last_slot{cronproof_release=__RELEASE__}) % 86400 > 3600 < 82800
        or (cronproof:claimed_slot{cronproof_release=__RELEASE__, schedule=~`[0-9]+ [0-9]+ .+|@(daily|midnight|weekly|monthly|yearly|annually)`, timezone=~"|local"} - on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:last_slot{cronproof_release=__RELEASE__}) < 82800
      )
      unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:last_slot{cronproof_release=__RELEASE__} < on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:schedule_since{cronproof_release=__RELEASE__} > -Inf),
      "reason", "WrongZone", "", ""
    )

# The slot after the last, however long ago. The exporter gives year 1 for a schedule that never occurs.
- record: cronproof:next_slot
  expr: |
    max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) ((label_replace(kube_cronjob_next_schedule_time{namespace=__NAMESPACE__, exported_namespace=""} or kube_cronjob_next_schedule_time{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)") and on (namespace, cronjob) cronjob:grace:seconds{cronproof_release=__RELEASE__})) > -1e10 unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:false_slot{cronproof_release=__RELEASE__}

# An edit can put a slot in the past. Nobody missed that one, so it counts only if it is started.
- record: cronproof:edited_at
  expr: |
    max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:schedule_since{cronproof_release=__RELEASE__} > -Inf) > on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronjob:settled_at:seconds{cronproof_release=__RELEASE__}

# After a manual success or an edit, the exporter's next slot can be too old to count, and it stays so
# until a run starts.
- record: cronproof:stale_slot
  expr: |
    cronproof:next_slot{cronproof_release=__RELEASE__} <= on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:edited_at{cronproof_release=__RELEASE__} or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronjob:settled_at:seconds{cronproof_release=__RELEASE__})

- record: cronproof:stale_by
  expr: |
    group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, schedule, timezone) (cronproof:schedule_since{cronproof_release=__RELEASE__} and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:stale_slot{cronproof_release=__RELEASE__})
    * on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) group_left () ((cronproof:edited_at{cronproof_release=__RELEASE__} or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronjob:settled_at:seconds{cronproof_release=__RELEASE__}) - on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:stale_slot{cronproof_release=__RELEASE__})

# A schedule that repeats has another slot a whole number of cycles later.
- record: cronproof:cycle
  expr: |
    60 * group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:stale_by{cronproof_release=__RELEASE__, schedule="* * * * *"})
    or 60 * group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:stale_by{cronproof_release=__RELEASE__, schedule="*/1 * * * *"})
    or 120 * group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:stale_by{cronproof_release=__RELEASE__, schedule="*/2 * * * *"})
    or 180 * group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:stale_by{cronproof_release=__RELEASE__, schedule="*/3 * * * *"})
    or 240 * group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:stale_by{cronproof_release=__RELEASE__, schedule="*/4 * * * *"})
    or 300 * group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:stale_by{cronproof_release=__RELEASE__, schedule="*/5 * * * *"})
    or 360 * group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:stale_by{cronproof_release=__RELEASE__, schedule="*/6 * * * *"})
    or 600 * group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:stale_by{cronproof_release=__RELEASE__, schedule="*/10 * * * *"})
    or 720 * group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:stale_by{cronproof_release=__RELEASE__, schedule="*/12 * * * *"})
    or 900 * group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:stale_by{cronproof_release=__RELEASE__, schedule="*/15 * * * *"})
    or 1200 * group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:stale_by{cronproof_release=__RELEASE__, schedule="*/20 * * * *"})
    or 1800 * group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:stale_by{cronproof_release=__RELEASE__, schedule="*/30 * * * *"})
    or 3600 * group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:stale_by{cronproof_release=__RELEASE__, schedule=~`.+ \* \* \* \*|@hourly`})
    or 3600 * group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:stale_by{cronproof_release=__RELEASE__, schedule=~`.+ \*/1 \* \* \*`})
    or 7200 * group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:stale_by{cronproof_release=__RELEASE__, schedule=~`.+ \*/2 \* \* \*`})
    or 10800 * group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:stale_by{cronproof_release=__RELEASE__, schedule=~`.+ \*/3 \* \* \*`})
    or 14400 * group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:stale_by{cronproof_release=__RELEASE__, schedule=~`.+ \*/4 \* \* \*`})
    or 21600 * group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:stale_by{cronproof_release=__RELEASE__, schedule=~`.+ \*/6 \* \* \*`})
    or 28800 * group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:stale_by{cronproof_release=__RELEASE__, schedule=~`.+ \*/8 \* \* \*`})
    or 43200 * group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:stale_by{cronproof_release=__RELEASE__, schedule=~`.+ \*/12 \* \* \*`})
    or 86400 * group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:stale_by{cronproof_release=__RELEASE__, schedule=~`.+ \* \* \*|@daily|@midnight`})
    or 604800 * group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:stale_by{cronproof_release=__RELEASE__, schedule=~`.+ \* \* [^ ]+|@weekly`})
    or (
      cronproof:stale_slot{cronproof_release=__RELEASE__} - on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:last_slot{cronproof_release=__RELEASE__} or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (label_replace(kube_cronjob_created{namespace=__NAMESPACE__, exported_namespace=""} or kube_cronjob_created{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)") and on (namespace, cronjob) cronjob:grace:seconds{cronproof_release=__RELEASE__}))
      and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:stale_by{cronproof_release=__RELEASE__, schedule=~"@every .+"}
    )

# How far a clock change may have moved that slot.
- record: cronproof:cycle_error
  expr: |
    3600 * (cronproof:cycle{cronproof_release=__RELEASE__} > bool 3600) and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:stale_by{cronproof_release=__RELEASE__, timezone!~"|local|(Etc/)?(UTC|GMT)", schedule!~"@every .+"}
    or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) 0 * cronproof:cycle{cronproof_release=__RELEASE__}

- record: cronproof:repeated_slot
  expr: |
    cronproof:cycle_error{cronproof_release=__RELEASE__} + on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:stale_slot{cronproof_release=__RELEASE__} + on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:cycle{cronproof_release=__RELEASE__} * on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (
      1 + floor((cronproof:cycle_error{cronproof_release=__RELEASE__} + on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:stale_by{cronproof_release=__RELEASE__})) / on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:cycle{cronproof_release=__RELEASE__})
    )

# To the hour, from the hour that the schedule names. The top of a histogram's only bucket reads it.
- record: cronproof:utc_offset
  expr: |
    0 * max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:stale_by{cronproof_release=__RELEASE__, timezone=~"|local|(Etc/)?(UTC|GMT)"})
    or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) 3600 * ((34 - hour(cronproof:stale_slot{cronproof_release=__RELEASE__}) + on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) histogram_quantile(1, group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, le) (
      label_replace(
        label_replace(cronproof:stale_by{cronproof_release=__RELEASE__, schedule=~`[0-9]+ [0-9]+ .+|@(daily|midnight|weekly|monthly|yearly|annually)`, timezone!~`.*(Pago_Pago|Midway|Niue|Samoa|Kiritimati|Chatham|CHAT|GMT[-+]1.)`}, "le", "0", "", ""),
        "le", "$1", "schedule", "[0-9]+ ([0-9]+) .+"
      )
      or label_replace(cronproof:stale_by{cronproof_release=__RELEASE__}, "le", "+Inf", "", "")
    ))) % 24 - 10) > -Inf

# How far a clock change may have moved a slot.
- record: cronproof:clock_error
  expr: |
    0 * max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:stale_by{cronproof_release=__RELEASE__, timezone=~"|local|(Etc/)?(UTC|GMT)"}) or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) 0 * cronproof:utc_offset{cronproof_release=__RELEASE__} + 3600

# A schedule for certain days has a slot at the stale one's time on each of them. This is the next, at
# its latest.
- record: cronproof:same_time_of_day
  expr: |
    (
      cronproof:stale_slot{cronproof_release=__RELEASE__} + on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:clock_error{cronproof_release=__RELEASE__}
      + on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) 86400 * ceil((time() - 3600 - cronproof:stale_slot{cronproof_release=__RELEASE__} - on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:clock_error{cronproof_release=__RELEASE__}) / 86400)
    ) > on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:stale_slot{cronproof_release=__RELEASE__} + on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:stale_by{cronproof_release=__RELEASE__}) + on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) 2 * cronproof:clock_error{cronproof_release=__RELEASE__}

- record: cronproof:same_time_local
  expr: |
    cronproof:same_time_of_day{cronproof_release=__RELEASE__} - on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:clock_error{cronproof_release=__RELEASE__} + on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:utc_offset{cronproof_release=__RELEASE__}

# Its date as 1MMDDW, and the schedule's day fields, in one label for a pattern to compare.
- record: cronproof:same_time_date
  expr: |
    label_join(
      label_replace(label_replace(label_replace(
        count_values by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, schedule) ("date",
          0 * cronproof:stale_by{cronproof_release=__RELEASE__} + on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) group_left () (
            100000 + 1000 * month(cronproof:same_time_local{cronproof_release=__RELEASE__}) + 10 * day_of_month(cronproof:same_time_local{cronproof_release=__RELEASE__})
            + day_of_week(cronproof:same_time_local{cronproof_release=__RELEASE__})
          )
        ),
        "fields", "$1", "schedule", "[^@ ]+ [^ ]+ ([^ ]+ [^ ]+ [^ ]+)"
      ), "fields", "1 * *", "schedule", "@monthly"), "fields", "1 1 *", "schedule", "@yearly|@annually"),
      "day", " ", "date", "fields"
    )

# The later of the last success and the last edit, with the schedule that has held since.
- record: cronproof:counted_from
  expr: |
    (
      cronproof:schedule_since{cronproof_release=__RELEASE__} > on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) group_left () cronjob:settled_at:seconds{cronproof_release=__RELEASE__}
      or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, schedule, timezone)
      group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, schedule, timezone) (cronproof:schedule_since{cronproof_release=__RELEASE__}) * on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) group_left () cronjob:settled_at:seconds{cronproof_release=__RELEASE__}
    )
    and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (label_replace(kube_cronjob_spec_suspend{namespace=__NAMESPACE__, exported_namespace=""} or kube_cronjob_spec_suspend{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)") and on (namespace, cronjob) cronjob:grace:seconds{cronproof_release=__RELEASE__}) == 0

# A time by which a slot has surely passed, where kube-state-metrics shows none that has. The figures of
# templates/_slots.tpl go by the schedule, so none applies to a job that was given another outside Helm.
- record: cronproof:sure_slot
  expr: |
    max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (
      cronproof:utc_slot{cronproof_release=__RELEASE__} > on (schedule) group_right () cronproof:counted_from{cronproof_release=__RELEASE__, timezone=~"(Etc/)?UTC"}
      or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:counted_from{cronproof_release=__RELEASE__} + on (schedule, timezone) group_left () cronproof:longest_gap{cronproof_release=__RELEASE__} <= time()
    )
    unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:next_slot{cronproof_release=__RELEASE__} <= time() unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:stale_slot{cronproof_release=__RELEASE__})

- record: cronproof:remembered_slot
  expr: |
    (last_over_time(cronjob:due_at:seconds{cronproof_release=__RELEASE__}[2h]) <= time()) > on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronjob:settled_at:seconds{cronproof_release=__RELEASE__}

- record: cronproof:started_slot
  expr: |
    cronproof:last_slot{cronproof_release=__RELEASE__} > on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronjob:settled_at:seconds{cronproof_release=__RELEASE__}

# The first slot after the last success. Both exported slots move on with each failed run, so it has to
# be remembered. It is +Inf, not absent, when there is none, or the range above would revive an old one.
- record: cronjob:due_at:seconds
  expr: |
    # It was seen to pass, or a run has started since. Until then, an edit may replace it.
    cronproof:remembered_slot{cronproof_release=__RELEASE__} <= on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:previously_seen_at{cronproof_release=__RELEASE__}
    or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:remembered_slot{cronproof_release=__RELEASE__} <= on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:started_slot{cronproof_release=__RELEASE__}
    # An edit started a slot whose grace was over already: count from the edit.
    or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:edited_at{cronproof_release=__RELEASE__} > on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:started_slot{cronproof_release=__RELEASE__} + on (namespace, cronjob) group_left () cronjob:grace:seconds{cronproof_release=__RELEASE__}
    or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:started_slot{cronproof_release=__RELEASE__}
    or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:repeated_slot{cronproof_release=__RELEASE__} <= time() or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:sure_slot{cronproof_release=__RELEASE__}
    or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:repeated_slot{cronproof_release=__RELEASE__} <= on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:same_time_of_day{cronproof_release=__RELEASE__}
    or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:same_time_of_day{cronproof_release=__RELEASE__} and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:same_time_date{cronproof_release=__RELEASE__, day=~`...((01. ([^ ]*,)?([1-1]|([1-1])-([1-9]|1[0-9]|2[0-9]|3[0-1])|\*/2|\*/3|\*/6)|02. ([^ ]*,)?([2-2]|([1-2])-([2-9]|1[0-9]|2[0-9]|3[0-1]))|03. ([^ ]*,)?([3-3]|([1-3])-([3-9]|1[0-9]|2[0-9]|3[0-1])|\*/2)|04. ([^ ]*,)?([4-4]|([1-4])-([4-9]|1[0-9]|2[0-9]|3[0-1])|\*/3)|05. ([^ ]*,)?([5-5]|([1-5])-([5-9]|1[0-9]|2[0-9]|3[0-1])|\*/2)|06. ([^ ]*,)?([6-6]|([1-6])-([6-9]|1[0-9]|2[0-9]|3[0-1]))|07. ([^ ]*,)?([7-7]|([1-7])-([7-9]|1[0-9]|2[0-9]|3[0-1])|\*/2|\*/3|\*/6)|08. ([^ ]*,)?([8-8]|([1-8])-([8-9]|1[0-9]|2[0-9]|3[0-1]))|09. ([^ ]*,)?([9-9]|([1-9])-([9-9]|1[0-9]|2[0-9]|3[0-1])|\*/2)|10. ([^ ]*,)?(1[0-0]|([1-9]|1[0-0])-(1[0-9]|2[0-9]|3[0-1])|\*/3)|11. ([^ ]*,)?(1[1-1]|([1-9]|1[0-1])-(1[1-9]|2[0-9]|3[0-1])|\*/2)|12. ([^ ]*,)?(1[2-2]|([1-9]|1[0-2])-(1[2-9]|2[0-9]|3[0-1]))|13. ([^ ]*,)?(1[3-3]|([1-9]|1[0-3])-(1[3-9]|2[0-9]|3[0-1])|\*/2|\*/3|\*/6)|14. ([^ ]*,)?(1[4-4]|([1-9]|1[0-4])-(1[4-9]|2[0-9]|3[0-1]))|15. ([^ ]*,)?(1[5-5]|([1-9]|1[0-5])-(1[5-9]|2[0-9]|3[0-1])|\*/2)|16. ([^ ]*,)?(1[6-6]|([1-9]|1[0-6])-(1[6-9]|2[0-9]|3[0-1])|\*/3)|17. ([^ ]*,)?(1[7-7]|([1-9]|1[0-7])-(1[7-9]|2[0-9]|3[0-1])|\*/2)|18. ([^ ]*,)?(1[8-8]|([1-9]|1[0-8])-(1[8-9]|2[0-9]|3[0-1]))|19. ([^ ]*,)?(1[9-9]|([1-9]|1[0-9])-(1[9-9]|2[0-9]|3[0-1])|\*/2|\*/3|\*/6)|20. ([^ ]*,)?(2[0-0]|([1-9]|1[0-9]|2[0-0])-(2[0-9]|3[0-1]))|21. ([^ ]*,)?(2[1-1]|([1-9]|1[0-9]|2[0-1])-(2[1-9]|3[0-1])|\*/2)|22. ([^ ]*,)?(2[2-2]|([1-9]|1[0-9]|2[0-2])-(2[2-9]|3[0-1])|\*/3)|23. ([^ ]*,)?(2[3-3]|([1-9]|1[0-9]|2[0-3])-(2[3-9]|3[0-1])|\*/2)|24. ([^ ]*,)?(2[4-4]|([1-9]|1[0-9]|2[0-4])-(2[4-9]|3[0-1]))|25. ([^ ]*,)?(2[5-5]|([1-9]|1[0-9]|2[0-5])-(2[5-9]|3[0-1])|\*/2|\*/3|\*/6)|26. ([^ ]*,)?(2[6-6]|([1-9]|1[0-9]|2[0-6])-(2[6-9]|3[0-1]))|27. ([^ ]*,)?(2[7-7]|([1-9]|1[0-9]|2[0-7])-(2[7-9]|3[0-1])|\*/2)|28. ([^ ]*,)?(2[8-8]|([1-9]|1[0-9]|2[0-8])-(2[8-9]|3[0-1])|\*/3)|29. ([^ ]*,)?(2[9-9]|([1-9]|1[0-9]|2[0-9])-(2[9-9]|3[0-1])|\*/2)|30. ([^ ]*,)?(3[0-0]|([1-9]|1[0-9]|2[0-9]|3[0-0])-(3[0-1]))|31. ([^ ]*,)?(3[1-1]|([1-9]|1[0-9]|2[0-9]|3[0-1])-(3[1-1])|\*/2|\*/3|\*/6))(,[^ ]*)? .+|..(0 .+ ([^ ]*,)?([0-0]|(?i:sun)|([0-0]|(?i:sun))-([0-6]|(?i:sun|mon|tue|wed|thu|fri|sat))|\*/2|\*/3|\*/6)|1 .+ ([^ ]*,)?([1-1]|(?i:mon)|([0-1]|(?i:sun|mon))-([1-6]|(?i:mon|tue|wed|thu|fri|sat)))|2 .+ ([^ ]*,)?([2-2]|(?i:tue)|([0-2]|(?i:sun|mon|tue))-([2-6]|(?i:tue|wed|thu|fri|sat))|\*/2)|3 .+ ([^ ]*,)?([3-3]|(?i:wed)|([0-3]|(?i:sun|mon|tue|wed))-([3-6]|(?i:wed|thu|fri|sat))|\*/3)|4 .+ ([^ ]*,)?([4-4]|(?i:thu)|([0-4]|(?i:sun|mon|tue|wed|thu))-([4-6]|(?i:thu|fri|sat))|\*/2)|5 .+ ([^ ]*,)?([5-5]|(?i:fri)|([0-5]|(?i:sun|mon|tue|wed|thu|fri))-([5-6]|(?i:fri|sat)))|6 .+ ([^ ]*,)?([6-6]|(?i:sat)|([0-6]|(?i:sun|mon|tue|wed|thu|fri|sat))-([6-6]|(?i:sat))|\*/2|\*/3|\*/6))(,[^ ]*)?|... \* [^ ]+ \*)`, day=~`(.+ \*|.(01... [^ ]+ ([^ ]*,)?([1-1]|(?i:jan)|([1-1]|(?i:jan))-([1-9]|1[0-2]|(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))|\*/2|\*/3|\*/6)|02... [^ ]+ ([^ ]*,)?([2-2]|(?i:feb)|([1-2]|(?i:jan|feb))-([2-9]|1[0-2]|(?i:feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)))|03... [^ ]+ ([^ ]*,)?([3-3]|(?i:mar)|([1-3]|(?i:jan|feb|mar))-([3-9]|1[0-2]|(?i:mar|apr|may|jun|jul|aug|sep|oct|nov|dec))|\*/2)|04... [^ ]+ ([^ ]*,)?([4-4]|(?i:apr)|([1-4]|(?i:jan|feb|mar|apr))-([4-9]|1[0-2]|(?i:apr|may|jun|jul|aug|sep|oct|nov|dec))|\*/3)|05... [^ ]+ ([^ ]*,)?([5-5]|(?i:may)|([1-5]|(?i:jan|feb|mar|apr|may))-([5-9]|1[0-2]|(?i:may|jun|jul|aug|sep|oct|nov|dec))|\*/2)|06... [^ ]+ ([^ ]*,)?([6-6]|(?i:jun)|([1-6]|(?i:jan|feb|mar|apr|may|jun))-([6-9]|1[0-2]|(?i:jun|jul|aug|sep|oct|nov|dec)))|07... [^ ]+ ([^ ]*,)?([7-7]|(?i:jul)|([1-7]|(?i:jan|feb|mar|apr|may|jun|jul))-([7-9]|1[0-2]|(?i:jul|aug|sep|oct|nov|dec))|\*/2|\*/3|\*/6)|08... [^ ]+ ([^ ]*,)?([8-8]|(?i:aug)|([1-8]|(?i:jan|feb|mar|apr|may|jun|jul|aug))-([8-9]|1[0-2]|(?i:aug|sep|oct|nov|dec)))|09... [^ ]+ ([^ ]*,)?([9-9]|(?i:sep)|([1-9]|(?i:jan|feb|mar|apr|may|jun|jul|aug|sep))-([9-9]|1[0-2]|(?i:sep|oct|nov|dec))|\*/2)|10... [^ ]+ ([^ ]*,)?(1[0-0]|(?i:oct)|([1-9]|1[0-0]|(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct))-(1[0-2]|(?i:oct|nov|dec))|\*/3)|11... [^ ]+ ([^ ]*,)?(1[1-1]|(?i:nov)|([1-9]|1[0-1]|(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov))-(1[1-2]|(?i:nov|dec))|\*/2)|12... [^ ]+ ([^ ]*,)?(1[2-2]|(?i:dec)|([1-9]|1[0-2]|(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))-(1[2-2]|(?i:dec))))(,[^ ]*)?) [^ ]+`})
    or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:repeated_slot{cronproof_release=__RELEASE__}
    or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:next_slot{cronproof_release=__RELEASE__} unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:stale_slot{cronproof_release=__RELEASE__})
    or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (last_over_time(cronjob:due_at:seconds{cronproof_release=__RELEASE__}[10m]) and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:away{cronproof_release=__RELEASE__})
    or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronjob:settled_at:seconds{cronproof_release=__RELEASE__} + Inf

- record: cronproof:suspended
  expr: |
    max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) ((label_replace(kube_cronjob_spec_suspend{namespace=__NAMESPACE__, exported_namespace=""} or kube_cronjob_spec_suspend{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)") and on (namespace, cronjob) cronjob:grace:seconds{cronproof_release=__RELEASE__}) == 1) or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:suspended{cronproof_release=__RELEASE__} and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:away{cronproof_release=__RELEASE__})

# A run by hand for whose sake alone the CronJob was suspended. Its name says so.
- record: cronproof:held_job
  expr: |
    max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, job_name) (
      label_replace(label_replace(kube_job_owner{namespace=__NAMESPACE__, exported_namespace="", job_name=~".+-h[0-9a-f]{7}"} or kube_job_owner{exported_namespace=__NAMESPACE__, job_name=~".+-h[0-9a-f]{7}"}, "namespace", "$1", "exported_namespace", "(.+)"), "cronjob", "$1", "owner_name", "(.+)")
      * on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, job_name) group_left () max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, job_name) (label_replace(kube_job_status_start_time{namespace=__NAMESPACE__, exported_namespace="", job_name=~".+-h[0-9a-f]{7}"} or kube_job_status_start_time{exported_namespace=__NAMESPACE__, job_name=~".+-h[0-9a-f]{7}"}, "namespace", "$1", "exported_namespace", "(.+)"))
    ) and on (namespace, cronjob) cronjob:grace:seconds{cronproof_release=__RELEASE__}

# The suspension is, or just was, only for such runs: so it neither silences the page nor restarts the
# grace. The value is when one was last seen going.
- record: cronproof:held
  expr: |
    cronjob:seen_at:seconds{cronproof_release=__RELEASE__} and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:suspended{cronproof_release=__RELEASE__} or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:suspended_since{cronproof_release=__RELEASE__}) and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (
      cronproof:held_job{cronproof_release=__RELEASE__} and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, job_name) label_replace(kube_job_status_active{namespace=__NAMESPACE__, exported_namespace="", job_name=~".+-h[0-9a-f]{7}"} or kube_job_status_active{exported_namespace=__NAMESPACE__, job_name=~".+-h[0-9a-f]{7}"}, "namespace", "$1", "exported_namespace", "(.+)") > 0
    )
    or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:held{cronproof_release=__RELEASE__} and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:suspended_since{cronproof_release=__RELEASE__})
    or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:held_job{cronproof_release=__RELEASE__}) >= on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (
      cronproof:suspended_since{cronproof_release=__RELEASE__} or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:previously_seen_at{cronproof_release=__RELEASE__} and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:suspended{cronproof_release=__RELEASE__})
    )

# The last scrape before the suspension.
- record: cronproof:suspended_since
  expr: |
    (cronproof:suspended_since{cronproof_release=__RELEASE__} or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:previously_seen_at{cronproof_release=__RELEASE__} or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronjob:seen_at:seconds{cronproof_release=__RELEASE__})
    and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:suspended{cronproof_release=__RELEASE__}

# What the grace counted from before the suspension.
- record: cronproof:earlier_resume
  expr: |
    (
      cronproof:earlier_resume{cronproof_release=__RELEASE__}
      or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) last_over_time(cronjob:resumed_at:seconds{cronproof_release=__RELEASE__}[2h]) < Inf
      or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronjob:settled_at:seconds{cronproof_release=__RELEASE__}
    )
    and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:suspended{cronproof_release=__RELEASE__} or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:held{cronproof_release=__RELEASE__})

# +Inf while suspended, then the first scrape that saw it resumed.
- record: cronjob:resumed_at:seconds
  expr: |
    (cronproof:earlier_resume{cronproof_release=__RELEASE__} and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:held{cronproof_release=__RELEASE__})
    or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:suspended{cronproof_release=__RELEASE__} * Inf
    or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (
      cronjob:seen_at:seconds{cronproof_release=__RELEASE__} and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) last_over_time(cronjob:resumed_at:seconds{cronproof_release=__RELEASE__}[2h]) == Inf
      unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:away{cronproof_release=__RELEASE__}
    )
    or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (last_over_time(cronjob:resumed_at:seconds{cronproof_release=__RELEASE__}[2h]) and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronjob:seen_at:seconds{cronproof_release=__RELEASE__})

# When CronJobOverdue fires, unless a success comes first.
- record: cronjob:overdue_at:seconds
  expr: |
    (cronjob:resumed_at:seconds{cronproof_release=__RELEASE__} > on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronjob:due_at:seconds{cronproof_release=__RELEASE__} or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronjob:due_at:seconds{cronproof_release=__RELEASE__})
    + on (namespace, cronjob) group_left () cronjob:grace:seconds{cronproof_release=__RELEASE__}

# Between evaluations.
- record: cronproof:interval
  expr: |
    max(time() - timestamp(cronproof:interval{cronproof_release=__RELEASE__})) or vector(180)

- record: cronproof:late
  expr: |
    cronjob:overdue_at:seconds{cronproof_release=__RELEASE__} < on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronjob:seen_at:seconds{cronproof_release=__RELEASE__}

# A first page waits while a later slot's run starts or goes on, since its success would clear the page.
# It waits only if the next evaluation still comes within ten minutes of the end of the grace.
- record: cronproof:paging
  expr: |
    cronproof:late{cronproof_release=__RELEASE__} unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (
      cronproof:late{cronproof_release=__RELEASE__} > time() + scalar(cronproof:interval{cronproof_release=__RELEASE__}) - 570
      unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:paging{cronproof_release=__RELEASE__}
      and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (
        cronproof:last_slot{cronproof_release=__RELEASE__} and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (label_replace(kube_cronjob_status_active{namespace=__NAMESPACE__, exported_namespace=""} or kube_cronjob_status_active{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)") and on (namespace, cronjob) cronjob:grace:seconds{cronproof_release=__RELEASE__}) > 0
        or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:next_slot{cronproof_release=__RELEASE__} <= time() > time() - 240 unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (label_replace(kube_cronjob_status_active{namespace=__NAMESPACE__, exported_namespace=""} or kube_cronjob_status_active{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)") and on (namespace, cronjob) cronjob:grace:seconds{cronproof_release=__RELEASE__}) > 0)
      ) > on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronjob:due_at:seconds{cronproof_release=__RELEASE__}
    )
    # A scrape may fall between a suspension and the Job that it is for.
    or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (
      cronproof:paging{cronproof_release=__RELEASE__} and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:suspended_since{cronproof_release=__RELEASE__} == on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:previously_seen_at{cronproof_release=__RELEASE__}
      and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronjob:due_at:seconds{cronproof_release=__RELEASE__} < time()
    )

- alert: CronJobOverdue
  expr: |
    (
    (  cronjob:due_at:seconds{cronproof_release=__RELEASE__} and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:paging{cronproof_release=__RELEASE__})
      unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:ignored{cronproof_release=__RELEASE__}
    )
    * on (namespace, cronjob) group_left (__ROUTING__) cronproof:watched{cronproof_release=__RELEASE__}
  annotations:
    summary: A CronJob has not succeeded when it should have.
    description: "CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} was due at {{ $value | humanizeTimestamp }} and has not succeeded since.{{ range printf \"group by (reason) (cronproof:cause{cluster=%q,cluster_id=%q,cluster_name=%q,k8s_cluster=%q,k8s_cluster_name=%q,kube_cluster=%q,kubernetes_cluster=%q,env=%q,environment=%q,region=%q,namespace=%q,cronjob=%q})\" (index $labels \"cluster\") (index $labels \"cluster_id\") (index $labels \"cluster_name\") (index $labels \"k8s_cluster\") (index $labels \"k8s_cluster_name\") (index $labels \"kube_cluster\") (index $labels \"kubernetes_cluster\") (index $labels \"env\") (index $labels \"environment\") (index $labels \"region\") (index $labels \"namespace\") (index $labels \"cronjob\") | query }} Cause: {{ . | label \"reason\" }}.{{ end }}"
    runbook: docs/runbooks.md#cronjoboverdue

# Gone just as a target of the exporter went down, as a shard's CronJobs do, and for as long as it stays
# so.
- record: cronproof:lost
  expr: |
    cronproof:away{cronproof_release=__RELEASE__} and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region) up{job=~".*kube-state-metrics.*"} == 0 and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (
      cronproof:lost{cronproof_release=__RELEASE__} or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:away{cronproof_release=__RELEASE__} > time() - 420
        and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region) (up{job=~".*kube-state-metrics.*"} == 0 and max_over_time(up{job=~".*kube-state-metrics.*"}[420s]) == 1)
    )

# 1 for each cluster that reports CronJobs, and 0 for another that is known. Remembered jobs with no
# cluster label prove none, because they may date from before their series had one.
- record: cronproof:cluster
  expr: |
    group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region) (kube_cronjob_info or kube_cronjob_created)
    or 0 * group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region) (
      up{job=~".*kube-state-metrics.*"} or kube_namespace_created or (cronproof:away unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region) vector(1))
    )

# A cluster may have no CronJobs. That is believed if the exporter shows other life, no Job names one,
# and the last of them did not vanish from several namespaces at once.
- record: cronproof:exporter_missing
  expr: |
    group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region) (cronproof:cluster{cronproof_release=__RELEASE__} == 0 or (vector(1) unless on () cronproof:cluster{cronproof_release=__RELEASE__}))
    unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region) (
      (kube_namespace_created or up{job=~".*kube-state-metrics.*"} == 1)
      unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region) (cronproof:job_started_at or cronjob:duration:seconds)
      unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region) count by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region) (
        group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace) (cronproof:away > on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region) group_left () max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region) (cronproof:away) - 60)
      ) > 1
    )
    or group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region) (cronproof:lost)

- alert: CronJobExporterMissing
  expr: |
    cronproof:exporter_missing{cronproof_release=__RELEASE__}
    * on () group_left (__ROUTING__) (cronproof:rank{cronproof_release=__RELEASE__} and timestamp(cronproof:rank{cronproof_release=__RELEASE__}) == time())
    and on () max(cronproof:rank{cronproof_release=__RELEASE__}) == min(cronproof:rank)
  for: 10m
  annotations:
    summary: CronJobs are not being watched.
    description: "Prometheus lacks CronJob metrics from kube-state-metrics, so other CronJob alerts cannot fire."
    runbook: docs/runbooks.md#cronjobexportermissing

- alert: CronJobMissing
  expr: |
    cronjob:expected:info{cronproof_release=__RELEASE__}
    unless on (namespace, cronjob) cronjob:settled_at:seconds{cronproof_release=__RELEASE__, cluster=""}
    unless on (cluster, namespace, cronjob) cronjob:settled_at:seconds{cronproof_release=__RELEASE__}
    unless on (cluster, namespace, cronjob) group by (namespace, cronjob) (cronjob:settled_at:seconds{cronproof_release=__RELEASE__, cluster!=""})
    unless on () cronproof:exporter_missing{cronproof_release=__RELEASE__}
  for: 15m
  annotations:
    summary: A CronJob that should exist does not.
    description: "CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} is expected, and kube-state-metrics does not report it."
    runbook: docs/runbooks.md#cronjobmissing

# Replicas of an exporter agree within a scrape, so one that stays ten minutes behind is another
# cluster's, or frozen. The rest are signs that a metric or the `cronjob` label is dropped.
- alert: CronJobRulesBlind
  expr: |
    group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, reason) (
      (
        label_replace(
          min by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) ((label_replace(kube_cronjob_status_last_successful_time{namespace=__NAMESPACE__, exported_namespace=""} or kube_cronjob_status_last_successful_time{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)") and on (namespace, cronjob) cronjob:grace:seconds{cronproof_release=__RELEASE__}) or ignoring (schedule, timezone, concurrency_policy) 0 * (label_replace(kube_cronjob_info{namespace=__NAMESPACE__, exported_namespace=""} or kube_cronjob_info{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)") and on (namespace, cronjob) cronjob:grace:seconds{cronproof_release=__RELEASE__}))
            < on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronjob:settled_at:seconds{cronproof_release=__RELEASE__} offset 10m and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (label_replace(kube_cronjob_status_last_successful_time{namespace=__NAMESPACE__, exported_namespace=""} or kube_cronjob_status_last_successful_time{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)") and on (namespace, cronjob) cronjob:grace:seconds{cronproof_release=__RELEASE__})),
          "reason", "SourcesDisagree", "", ""
        )
        or label_replace(
          (cronjob:settled_at:seconds{cronproof_release=__RELEASE__} unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region) cronproof:next_slot{cronproof_release=__RELEASE__} unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region) (label_replace(kube_cronjob_spec_suspend{namespace=__NAMESPACE__, exported_namespace=""} or kube_cronjob_spec_suspend{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)") and on (namespace, cronjob) cronjob:grace:seconds{cronproof_release=__RELEASE__}))
          or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:next_slot{cronproof_release=__RELEASE__} unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronjob:seen_at:seconds{cronproof_release=__RELEASE__})
          or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronjob:duration:seconds{cronproof_release=__RELEASE__} and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronjob:settled_at:seconds{cronproof_release=__RELEASE__} unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (label_replace(kube_cronjob_status_last_successful_time{namespace=__NAMESPACE__, exported_namespace=""} or kube_cronjob_status_last_successful_time{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)") and on (namespace, cronjob) cronjob:grace:seconds{cronproof_release=__RELEASE__}))
          or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronjob:seen_at:seconds{cronproof_release=__RELEASE__, cronjob=""},
          "reason", "MetricsMissing", "", ""
        )
      )
      unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:ignored{cronproof_release=__RELEASE__}
    )
    * on () group_left (__ROUTING__) group without () (cronproof:rank{cronproof_release=__RELEASE__} and timestamp(cronproof:rank{cronproof_release=__RELEASE__}) == time())
  for: 45m
  annotations:
    summary: The CronJob alerts cannot be trusted.
    description: "The series of kube-state-metrics do not let the rules judge some CronJobs: {{ $labels.reason }}."
    runbook: docs/runbooks.md#cronjobrulesblind

# What `cronproof pause` promised, where the exporter is allowed to show the annotation.
- record: cronproof:paused_until
  expr: |
    histogram_quantile(1, group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, le) (
      label_replace((label_replace(kube_cronjob_annotations{namespace=__NAMESPACE__, exported_namespace="", annotation_cronproof_paused_until=~"[0-9]{1,10}"} or kube_cronjob_annotations{exported_namespace=__NAMESPACE__, annotation_cronproof_paused_until=~"[0-9]{1,10}"}, "namespace", "$1", "exported_namespace", "(.+)") and on (namespace, cronjob) cronjob:grace:seconds{cronproof_release=__RELEASE__}), "le", "$1", "annotation_cronproof_paused_until", "(.+)")
      or label_replace((label_replace(kube_cronjob_annotations{namespace=__NAMESPACE__, exported_namespace="", annotation_cronproof_paused_until=~"[0-9]{1,10}"} or kube_cronjob_annotations{exported_namespace=__NAMESPACE__, annotation_cronproof_paused_until=~"[0-9]{1,10}"}, "namespace", "$1", "exported_namespace", "(.+)") and on (namespace, cronjob) cronjob:grace:seconds{cronproof_release=__RELEASE__}), "le", "+Inf", "", "")
    ))
    or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:paused_until{cronproof_release=__RELEASE__} and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:away{cronproof_release=__RELEASE__})

# Without the annotation, a command that was killed still shows, by a suspension that outlasts its run.
- alert: CronJobPauseExpired
  expr: |
    (
    (  (cronproof:paused_until{cronproof_release=__RELEASE__} or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:held{cronproof_release=__RELEASE__} + 600) < time() and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:suspended{cronproof_release=__RELEASE__})
      unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:ignored{cronproof_release=__RELEASE__}
    )
    * on (namespace, cronjob) group_left (__ROUTING__) cronproof:watched{cronproof_release=__RELEASE__}
  annotations:
    summary: A pause has outlasted its time.
    description: "CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} was paused until {{ $value | humanizeTimestamp }} and is still suspended."
    runbook: docs/runbooks.md#cronjobpauseexpired

- alert: CronJobSuspendedTooLong
  expr: |
    (
    (  cronjob:resumed_at:seconds{cronproof_release=__RELEASE__} == Inf unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:paused_until{cronproof_release=__RELEASE__})
      unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:ignored{cronproof_release=__RELEASE__}
    )
    * on (namespace, cronjob) group_left (__ROUTING__) cronproof:watched{cronproof_release=__RELEASE__}
  for: 1d
  labels:
    severity: warning
  annotations:
    summary: A CronJob has been left suspended.
    description: "CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} has been suspended for more than a day, and cannot page while it is."
    runbook: docs/runbooks.md#cronjobsuspendedtoolong

- alert: CronJobNoNextSlot
  expr: |
    (
    (  max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) ((label_replace(kube_cronjob_spec_suspend{namespace=__NAMESPACE__, exported_namespace=""} or kube_cronjob_spec_suspend{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)") and on (namespace, cronjob) cronjob:grace:seconds{cronproof_release=__RELEASE__}) == 0 unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:next_slot{cronproof_release=__RELEASE__} or cronproof:false_slot{cronproof_release=__RELEASE__})))
      unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:ignored{cronproof_release=__RELEASE__}
    )
    * on (namespace, cronjob) group_left (__ROUTING__) cronproof:watched{cronproof_release=__RELEASE__}
  for: 15m
  labels:
    severity: warning
  annotations:
    summary: kube-state-metrics finds no next slot for a CronJob.
    description: "CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} has a schedule that never occurs or that the exporter cannot read, so a run that never starts goes unseen."
    runbook: docs/runbooks.md#cronjobnonextslot

# The rules would miss a slot that gets no Job. From 2.19 the exporter wants both day fields to match.
# And a stale slot leads to the next only for one time of day, or for a schedule that repeats within a
# day.
- alert: CronJobCannotBeJudged
  expr: |
    (
    (  group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, reason) (
        cronproof:false_slot{cronproof_release=__RELEASE__}
        or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) label_replace(cronproof:schedule_since{cronproof_release=__RELEASE__, schedule=~`[^@ ]+ +[^ ]+ +([0-9]|\*/)[^ ]* +[^ ]+ +(\w|\*/)[^ ]*`}, "reason", "BothDayFields", "", "")
        or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) label_replace(
          (
            cronproof:stale_by{cronproof_release=__RELEASE__, schedule!~"@every .+"}
            unless (cronproof:stale_by{cronproof_release=__RELEASE__, schedule=~`[0-9]+ [0-9]+ .+|@(daily|midnight|weekly|monthly|yearly|annually)`, schedule!~".*[/?].*"} and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:utc_offset{cronproof_release=__RELEASE__})
            unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:cycle{cronproof_release=__RELEASE__} < 86400
            unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:cycle{cronproof_release=__RELEASE__} and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:stale_by{cronproof_release=__RELEASE__, schedule=~`[0-9]+ [0-9]+ \* \* (\*|\w+)|@(daily|midnight|weekly)`})
            unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronjob:due_at:seconds{cronproof_release=__RELEASE__} <= time()
          ),
          "reason", "NextSlotUnknown", "", ""
        )
      )
      unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:suspended{cronproof_release=__RELEASE__} unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:schedule_since{cronproof_release=__RELEASE__} and on (schedule, timezone) cronproof:longest_gap{cronproof_release=__RELEASE__}))
      unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:ignored{cronproof_release=__RELEASE__}
    )
    * on (namespace, cronjob) group_left (__ROUTING__) cronproof:watched{cronproof_release=__RELEASE__}
  for: 15m
  labels:
    severity: warning
  annotations:
    summary: The rules cannot tell when a CronJob is next due.
    description: "CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} may not page for a slot that gets no Job: {{ $labels.reason }}."
    runbook: docs/runbooks.md#cronjobcannotbejudged

# Seconds that a slot has waited for its Job.
- record: cronproof:slot_waiting
  expr: |
    cronjob:seen_at:seconds{cronproof_release=__RELEASE__} - on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:next_slot{cronproof_release=__RELEASE__} < time() unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:stale_slot{cronproof_release=__RELEASE__})

- record: cronproof:forbidding
  expr: |
    group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) ((label_replace(kube_cronjob_status_active{namespace=__NAMESPACE__, exported_namespace=""} or kube_cronjob_status_active{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)") and on (namespace, cronjob) cronjob:grace:seconds{cronproof_release=__RELEASE__}) > 0 and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (label_replace(kube_cronjob_info{namespace=__NAMESPACE__, exported_namespace="", concurrency_policy="Forbid"} or kube_cronjob_info{exported_namespace=__NAMESPACE__, concurrency_policy="Forbid"}, "namespace", "$1", "exported_namespace", "(.+)") and on (namespace, cronjob) cronjob:grace:seconds{cronproof_release=__RELEASE__}))

- alert: CronJobHeldBack
  expr: |
    (
    (  cronproof:slot_waiting{cronproof_release=__RELEASE__} > 60 and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:forbidding{cronproof_release=__RELEASE__})
      unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:ignored{cronproof_release=__RELEASE__}
    )
    * on (namespace, cronjob) group_left (__ROUTING__) cronproof:watched{cronproof_release=__RELEASE__}
  labels:
    severity: warning
  annotations:
    summary: A run that is still going holds back the next.
    description: "CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} has a slot that has waited {{ $value | humanizeDuration }} for the last run to end."
    runbook: docs/runbooks.md#cronjobheldback

- alert: CronJobStartDelayed
  expr: |
    (
    (  cronproof:slot_waiting{cronproof_release=__RELEASE__} > 300
      unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:forbidding{cronproof_release=__RELEASE__}
      unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronjob:resumed_at:seconds{cronproof_release=__RELEASE__} >= time() - 300)
      unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:ignored{cronproof_release=__RELEASE__}
    )
    * on (namespace, cronjob) group_left (__ROUTING__) cronproof:watched{cronproof_release=__RELEASE__}
  labels:
    severity: warning
  annotations:
    summary: A slot has passed and no Job was created.
    description: "CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} has a slot that has had no Job for {{ $value | humanizeDuration }}."
    runbook: docs/runbooks.md#cronjobstartdelayed

# Each Job of a CronJob that has not succeeded, manual ones too.
- record: cronproof:job_started_at
  expr: |
    max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, job_name) (
      label_replace(kube_job_status_start_time{namespace=__NAMESPACE__, exported_namespace=""} or kube_job_status_start_time{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)") * on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, job_name) group_left (cronjob) topk by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, job_name) (1,
        label_replace(
          label_replace(kube_job_owner{namespace=__NAMESPACE__, exported_namespace="", owner_kind="CronJob", owner_is_controller!="false"} or kube_job_owner{exported_namespace=__NAMESPACE__, owner_kind="CronJob", owner_is_controller!="false"}, "namespace", "$1", "exported_namespace", "(.+)") unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, job_name) label_replace(kube_job_status_completion_time{namespace=__NAMESPACE__, exported_namespace=""} or kube_job_status_completion_time{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)"),
          "cronjob", "$1", "owner_name", "(.+)"
        )
      )
    ) and on (namespace, cronjob) cronjob:grace:seconds{cronproof_release=__RELEASE__}

# Of the latest successful Job.
- record: cronproof:good_job_started_at
  expr: |
    max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, job_name) (
      label_replace(
        topk by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, owner_name) (1,
          label_replace(kube_job_owner{namespace=__NAMESPACE__, exported_namespace="", owner_kind="CronJob", owner_is_controller!="false"} or kube_job_owner{exported_namespace=__NAMESPACE__, owner_kind="CronJob", owner_is_controller!="false"}, "namespace", "$1", "exported_namespace", "(.+)") * on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, job_name) group_left ()
          max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, job_name) (label_replace(kube_job_status_start_time{namespace=__NAMESPACE__, exported_namespace=""} or kube_job_status_start_time{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)") unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, job_name) cronproof:job_started_at{cronproof_release=__RELEASE__})
        ),
        "cronjob", "$1", "owner_name", "(.+)"
      )
    ) and on (namespace, cronjob) cronjob:grace:seconds{cronproof_release=__RELEASE__}

# From the latest started slot to the start of its Job.
- record: cronjob:start_delay:seconds
  expr: |
    min by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (
      (cronproof:good_job_started_at{cronproof_release=__RELEASE__, job_name=~".+-[0-9]{8}"} or cronproof:job_started_at{cronproof_release=__RELEASE__, job_name=~".+-[0-9]{8}"})
      - on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) group_left () cronproof:last_slot{cronproof_release=__RELEASE__} >= 0
    )

# The Jobs that have failed since the last success.
- record: cronproof:failed_job_started_at
  expr: |
    (cronproof:job_started_at{cronproof_release=__RELEASE__} and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, job_name) label_replace(kube_job_failed{namespace=__NAMESPACE__, exported_namespace="", condition="true"} or kube_job_failed{exported_namespace=__NAMESPACE__, condition="true"}, "namespace", "$1", "exported_namespace", "(.+)") == 1)
    >= on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) group_left () cronjob:settled_at:seconds{cronproof_release=__RELEASE__}

# A running total, because by default Kubernetes keeps only one failed Job.
- record: cronjob:consecutive_failures:count
  expr: |
    sum by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (
      group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, job_name) (
        cronproof:failed_job_started_at{cronproof_release=__RELEASE__}
        unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, job_name)
        cronproof:failed_job_started_at{cronproof_release=__RELEASE__} <= on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) group_left () last_over_time(cronproof:last_failure_at{cronproof_release=__RELEASE__}[2h])
      )
      or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, job_name) (
        last_over_time(cronjob:consecutive_failures:count{cronproof_release=__RELEASE__}[2h])
        and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronjob:seen_at:seconds{cronproof_release=__RELEASE__}
        unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) last_over_time(cronproof:last_failure_at{cronproof_release=__RELEASE__}[2h]) < on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronjob:settled_at:seconds{cronproof_release=__RELEASE__}
      )
    )

# The success that ended some failures of a job that works by slots. It is kept for a day.
- record: cronproof:passed_over_at
  expr: |
    (cronjob:settled_at:seconds{cronproof_release=__RELEASE__} > on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:last_failure_at{cronproof_release=__RELEASE__} and on (namespace, cronjob) cronproof:reads_slot{cronproof_release=__RELEASE__})
    or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) last_over_time(cronproof:passed_over_at{cronproof_release=__RELEASE__}[2h]) > time() - 86400

# The latest success by hand since then.
- record: cronproof:rerun_at
  expr: |
    (
      cronjob:settled_at:seconds{cronproof_release=__RELEASE__} and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:good_job_started_at{cronproof_release=__RELEASE__, job_name=~".+-[mh][0-9a-f]{7}"}
      or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) last_over_time(cronproof:rerun_at{cronproof_release=__RELEASE__}[2h])
    ) >= on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:passed_over_at{cronproof_release=__RELEASE__}

# kube-state-metrics does not show which slot a run by hand is for, so any ends this.
- alert: CronJobSlotsOwed
  expr: |
    (
    (  cronproof:passed_over_at{cronproof_release=__RELEASE__} unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:rerun_at{cronproof_release=__RELEASE__})
      unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:ignored{cronproof_release=__RELEASE__}
    )
    * on (namespace, cronjob) group_left (__ROUTING__) cronproof:watched{cronproof_release=__RELEASE__}
  labels:
    severity: warning
  annotations:
    summary: Some slots of a CronJob are not done.
    description: "CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} has slots that failed, and a later success did not do their work."
    runbook: docs/runbooks.md#cronjobslotsowed

- record: cronproof:last_failure_at
  expr: |
    max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (
      cronproof:failed_job_started_at{cronproof_release=__RELEASE__}
      or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, job_name)
      (last_over_time(cronproof:last_failure_at{cronproof_release=__RELEASE__}[2h]) and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronjob:consecutive_failures:count{cronproof_release=__RELEASE__})
    )

- alert: CronJobRunFailed
  expr: |
    (
    (  cronjob:consecutive_failures:count{cronproof_release=__RELEASE__} < 2)
      unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:ignored{cronproof_release=__RELEASE__}
    )
    * on (namespace, cronjob) group_left (__ROUTING__) cronproof:watched{cronproof_release=__RELEASE__}
  labels:
    severity: warning
  annotations:
    summary: A run has failed, and will not be retried.
    description: "CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} has a run that failed.{{ range printf \"group by (reason) (cronproof:cause{cluster=%q,cluster_id=%q,cluster_name=%q,k8s_cluster=%q,k8s_cluster_name=%q,kube_cluster=%q,kubernetes_cluster=%q,env=%q,environment=%q,region=%q,namespace=%q,cronjob=%q})\" (index $labels \"cluster\") (index $labels \"cluster_id\") (index $labels \"cluster_name\") (index $labels \"k8s_cluster\") (index $labels \"k8s_cluster_name\") (index $labels \"kube_cluster\") (index $labels \"kubernetes_cluster\") (index $labels \"env\") (index $labels \"environment\") (index $labels \"region\") (index $labels \"namespace\") (index $labels \"cronjob\") | query }} Cause: {{ . | label \"reason\" }}.{{ end }}"
    runbook: docs/runbooks.md#cronjobrunfailed

- alert: CronJobFailingRepeatedly
  expr: |
    (
    (  cronjob:consecutive_failures:count{cronproof_release=__RELEASE__} >= 2)
      unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:ignored{cronproof_release=__RELEASE__}
    )
    * on (namespace, cronjob) group_left (__ROUTING__) cronproof:watched{cronproof_release=__RELEASE__}
  labels:
    severity: warning
  annotations:
    summary: A CronJob's runs keep failing.
    description: "CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} has failed {{ $value }} times since its last success.{{ range printf \"group by (reason) (cronproof:cause{cluster=%q,cluster_id=%q,cluster_name=%q,k8s_cluster=%q,k8s_cluster_name=%q,kube_cluster=%q,kubernetes_cluster=%q,env=%q,environment=%q,region=%q,namespace=%q,cronjob=%q})\" (index $labels \"cluster\") (index $labels \"cluster_id\") (index $labels \"cluster_name\") (index $labels \"k8s_cluster\") (index $labels \"k8s_cluster_name\") (index $labels \"kube_cluster\") (index $labels \"kubernetes_cluster\") (index $labels \"env\") (index $labels \"environment\") (index $labels \"region\") (index $labels \"namespace\") (index $labels \"cronjob\") | query }} Cause: {{ . | label \"reason\" }}.{{ end }}"
    runbook: docs/runbooks.md#cronjobfailingrepeatedly

# Seconds since each unfinished Job started.
- record: cronproof:job_running_for
  expr: |
    time() - (cronproof:job_started_at{cronproof_release=__RELEASE__} unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, job_name) label_replace(kube_job_failed{namespace=__NAMESPACE__, exported_namespace="", condition="true"} or kube_job_failed{exported_namespace=__NAMESPACE__, condition="true"}, "namespace", "$1", "exported_namespace", "(.+)") == 1)

# Of each unfinished Job that has one.
- record: cronproof:job_deadline
  expr: |
    max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, job_name) (
      label_replace(kube_job_spec_active_deadline_seconds{namespace=__NAMESPACE__, exported_namespace=""} or kube_job_spec_active_deadline_seconds{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)") + on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, job_name) group_left (cronjob) 0 * cronproof:job_running_for{cronproof_release=__RELEASE__}
    )

# Five minutes past its deadline, or past the grace if it has none.
- alert: CronJobRunStuck
  expr: |
    (
    (  max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (
        cronproof:job_running_for{cronproof_release=__RELEASE__} > on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, job_name) 300 + cronproof:job_deadline{cronproof_release=__RELEASE__}
        or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, job_name) (cronproof:job_running_for{cronproof_release=__RELEASE__} unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, job_name) cronproof:job_deadline{cronproof_release=__RELEASE__})
          > on (namespace, cronjob) group_left () cronjob:grace:seconds{cronproof_release=__RELEASE__}
      ))
      unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:ignored{cronproof_release=__RELEASE__}
    )
    * on (namespace, cronjob) group_left (__ROUTING__) cronproof:watched{cronproof_release=__RELEASE__}
  labels:
    severity: warning
  annotations:
    summary: A run does not end.
    description: "CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} has a run that has been going for {{ $value | humanizeDuration }}."
    runbook: docs/runbooks.md#cronjobrunstuck

# Of the latest successful run.
- record: cronjob:duration:seconds
  expr: |
    max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (
      label_replace(kube_job_status_completion_time{namespace=__NAMESPACE__, exported_namespace=""} or kube_job_status_completion_time{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)") - on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, job_name) group_left (cronjob) cronproof:good_job_started_at{cronproof_release=__RELEASE__}
    )

# By the latest successful run, or by a running one if that is more.
- record: cronjob:deadline_used:ratio
  expr: |
    max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (
      cronproof:job_running_for{cronproof_release=__RELEASE__} / on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, job_name) cronproof:job_deadline{cronproof_release=__RELEASE__}
      or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, job_name) cronjob:duration:seconds{cronproof_release=__RELEASE__} / on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) group_right () (
        label_replace(kube_job_spec_active_deadline_seconds{namespace=__NAMESPACE__, exported_namespace=""} or kube_job_spec_active_deadline_seconds{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)") + on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, job_name) group_left (cronjob) 0 * cronproof:good_job_started_at{cronproof_release=__RELEASE__}
      )
    )

- alert: CronJobNearDeadline
  expr: |
    (
    (  cronjob:deadline_used:ratio{cronproof_release=__RELEASE__} > 0.8)
      unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:ignored{cronproof_release=__RELEASE__}
    )
    * on (namespace, cronjob) group_left (__ROUTING__) cronproof:watched{cronproof_release=__RELEASE__}
  labels:
    severity: warning
  annotations:
    summary: A run is close to being stopped by its deadline.
    description: "CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} has a run that used {{ $value | humanizePercentage }} of activeDeadlineSeconds."
    runbook: docs/runbooks.md#cronjobneardeadline

# The kubelet alternates between its reasons for an image, so they get one name.
- record: cronproof:pod_trouble
  expr: |
    group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, pod, reason) (
      label_replace(label_replace(kube_pod_container_status_waiting_reason{namespace=__NAMESPACE__, exported_namespace="", reason=~"CreateContainer.*Error|RunContainerError|ContainerCreating"} or kube_pod_container_status_waiting_reason{exported_namespace=__NAMESPACE__, reason=~"CreateContainer.*Error|RunContainerError|ContainerCreating"}, "namespace", "$1", "exported_namespace", "(.+)"), "pod", "$1", "exported_pod", "(.+)") == 1
      or label_replace(label_replace(kube_pod_init_container_status_waiting_reason{namespace=__NAMESPACE__, exported_namespace="", reason=~"CreateContainer.*Error|RunContainerError"} or kube_pod_init_container_status_waiting_reason{exported_namespace=__NAMESPACE__, reason=~"CreateContainer.*Error|RunContainerError"}, "namespace", "$1", "exported_namespace", "(.+)"), "pod", "$1", "exported_pod", "(.+)") == 1
      or label_replace(
        group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, pod) (
          label_replace(label_replace(kube_pod_container_status_waiting_reason{namespace=__NAMESPACE__, exported_namespace="", reason=~".*Image.*"} or kube_pod_container_status_waiting_reason{exported_namespace=__NAMESPACE__, reason=~".*Image.*"}, "namespace", "$1", "exported_namespace", "(.+)"), "pod", "$1", "exported_pod", "(.+)") == 1
          or label_replace(label_replace(kube_pod_init_container_status_waiting_reason{namespace=__NAMESPACE__, exported_namespace="", reason=~".*Image.*"} or kube_pod_init_container_status_waiting_reason{exported_namespace=__NAMESPACE__, reason=~".*Image.*"}, "namespace", "$1", "exported_namespace", "(.+)"), "pod", "$1", "exported_pod", "(.+)") == 1
        ),
        "reason", "ImagePull", "", ""
      )
      or label_replace(label_replace(label_replace(kube_pod_status_unschedulable{namespace=__NAMESPACE__, exported_namespace=""} or kube_pod_status_unschedulable{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)"), "pod", "$1", "exported_pod", "(.+)") == 1, "reason", "Unschedulable", "", "")
      or label_replace(label_replace(kube_pod_container_status_terminated_reason{namespace=__NAMESPACE__, exported_namespace="", reason="OOMKilled"} or kube_pod_container_status_terminated_reason{exported_namespace=__NAMESPACE__, reason="OOMKilled"}, "namespace", "$1", "exported_namespace", "(.+)"), "pod", "$1", "exported_pod", "(.+)") == 1
      or label_replace(label_replace(kube_pod_container_status_last_terminated_reason{namespace=__NAMESPACE__, exported_namespace="", reason="OOMKilled"} or kube_pod_container_status_last_terminated_reason{exported_namespace=__NAMESPACE__, reason="OOMKilled"}, "namespace", "$1", "exported_namespace", "(.+)"), "pod", "$1", "exported_pod", "(.+)") == 1
      or label_replace(label_replace(kube_pod_init_container_status_terminated_reason{namespace=__NAMESPACE__, exported_namespace="", reason="OOMKilled"} or kube_pod_init_container_status_terminated_reason{exported_namespace=__NAMESPACE__, reason="OOMKilled"}, "namespace", "$1", "exported_namespace", "(.+)"), "pod", "$1", "exported_pod", "(.+)") == 1
      or label_replace(label_replace(kube_pod_init_container_status_last_terminated_reason{namespace=__NAMESPACE__, exported_namespace="", reason="OOMKilled"} or kube_pod_init_container_status_last_terminated_reason{exported_namespace=__NAMESPACE__, reason="OOMKilled"}, "namespace", "$1", "exported_namespace", "(.+)"), "pod", "$1", "exported_pod", "(.+)") == 1
      or label_replace(
        group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, pod) (label_replace(label_replace(kube_pod_status_reason{namespace=__NAMESPACE__, exported_namespace="", reason="Evicted"} or kube_pod_status_reason{exported_namespace=__NAMESPACE__, reason="Evicted"}, "namespace", "$1", "exported_namespace", "(.+)"), "pod", "$1", "exported_pod", "(.+)") == 1 or label_replace(label_replace(kube_pod_status_disruption_reason{namespace=__NAMESPACE__, exported_namespace=""} or kube_pod_status_disruption_reason{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)"), "pod", "$1", "exported_pod", "(.+)") == 1),
        "reason", "Evicted", "", ""
      )
    )

- record: cronproof:troubled_job_started_at
  expr: |
    group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, job_name, reason) (
      cronproof:pod_trouble{cronproof_release=__RELEASE__} * on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, pod) group_left (job_name) topk by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, pod) (1,
        label_replace(
          label_replace(label_replace(kube_pod_owner{namespace=__NAMESPACE__, exported_namespace="", owner_kind="Job"} or kube_pod_owner{exported_namespace=__NAMESPACE__, owner_kind="Job"}, "namespace", "$1", "exported_namespace", "(.+)"), "pod", "$1", "exported_pod", "(.+)") and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, pod) cronproof:pod_trouble{cronproof_release=__RELEASE__},
          "job_name", "$1", "owner_name", "(.+)"
        )
      )
    )
    * on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, job_name) group_left (cronjob)
    (cronproof:good_job_started_at{cronproof_release=__RELEASE__} or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, job_name) cronproof:job_started_at{cronproof_release=__RELEASE__})

# Of the latest successful Job, later ones and running ones. NoPod is a Job whose Pod is refused, as by
# a quota.
- record: cronproof:job_trouble
  expr: |
    group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, job_name, reason) (
      cronproof:troubled_job_started_at{cronproof_release=__RELEASE__} unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, job_name) (
        cronproof:troubled_job_started_at{cronproof_release=__RELEASE__}
          < on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) group_left () max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:good_job_started_at{cronproof_release=__RELEASE__} and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:troubled_job_started_at{cronproof_release=__RELEASE__})
        unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, job_name) cronproof:job_running_for{cronproof_release=__RELEASE__}
      )
      or label_replace(
        cronproof:job_running_for{cronproof_release=__RELEASE__}
        unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, job_name) label_replace(kube_job_status_active{namespace=__NAMESPACE__, exported_namespace=""} or kube_job_status_active{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)") > 0
        unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, job_name) label_replace(kube_job_status_failed{namespace=__NAMESPACE__, exported_namespace=""} or kube_job_status_failed{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)") > 0,
        "reason", "NoPod", "", ""
      )
    )

# What has gone wrong since the last success, for the alerts' text. It outlasts the Pod, which a
# deadline deletes. Each run is briefly without a Pod, and then creates its container.
- record: cronproof:cause
  expr: |
    max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, reason) (
      (
        cronproof:job_trouble{cronproof_release=__RELEASE__}
        unless cronproof:job_trouble{cronproof_release=__RELEASE__, reason=~"NoPod|ContainerCreating"} * on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, job_name) group_left () cronproof:job_running_for{cronproof_release=__RELEASE__} < 60
      ) * on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, job_name) group_left () cronproof:job_started_at{cronproof_release=__RELEASE__}
      or (label_replace(kube_job_status_failed{namespace=__NAMESPACE__, exported_namespace="", reason!=""} or kube_job_status_failed{exported_namespace=__NAMESPACE__, reason!=""}, "namespace", "$1", "exported_namespace", "(.+)") == 1) * on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, job_name) group_left (cronjob) cronproof:failed_job_started_at{cronproof_release=__RELEASE__}
      or last_over_time(cronproof:cause{cronproof_release=__RELEASE__}[2h])
    ) >= on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) group_left () cronjob:settled_at:seconds{cronproof_release=__RELEASE__}

- alert: CronJobCannotStart
  expr: |
    (
    (  group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, reason) (
        cronproof:job_trouble{cronproof_release=__RELEASE__, reason!~"OOMKilled|Evicted"} and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, job_name) cronproof:job_running_for{cronproof_release=__RELEASE__}
      ))
      unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:ignored{cronproof_release=__RELEASE__}
    )
    * on (namespace, cronjob) group_left (__ROUTING__) cronproof:watched{cronproof_release=__RELEASE__}
  for: 5m
  labels:
    severity: warning
  annotations:
    summary: A run cannot start its container.
    description: "CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} has a run that cannot start: {{ $labels.reason }}."
    runbook: docs/runbooks.md#cronjobcannotstart

- alert: CronJobOOMKilled
  expr: |
    (
    (  group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (cronproof:job_trouble{cronproof_release=__RELEASE__, reason="OOMKilled"}))
      unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:ignored{cronproof_release=__RELEASE__}
    )
    * on (namespace, cronjob) group_left (__ROUTING__) cronproof:watched{cronproof_release=__RELEASE__}
  labels:
    severity: warning
  annotations:
    summary: A run ran out of memory.
    description: "CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} had a container killed for using too much memory."
    runbook: docs/runbooks.md#cronjoboomkilled

# A drain deletes the Pod, so the alert is held for long enough to be sent.
- alert: CronJobEvicted
  expr: |
    (
    (  group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (last_over_time(cronproof:job_trouble{cronproof_release=__RELEASE__, reason="Evicted"}[1800s])))
      unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:ignored{cronproof_release=__RELEASE__}
    )
    * on (namespace, cronjob) group_left (__ROUTING__) cronproof:watched{cronproof_release=__RELEASE__}
  labels:
    severity: warning
  annotations:
    summary: A run's Pod was evicted.
    description: "CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} had a Pod evicted or preempted."
    runbook: docs/runbooks.md#cronjobevicted

# A Pushgateway may lack the labels that name the exporter's cluster.
- alert: CronJobItemsRejected
  expr: |
    (
    (  max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (label_replace(cronjob_items_rejected{namespace=__NAMESPACE__, exported_namespace=""} or cronjob_items_rejected{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)") > 0) and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronjob:seen_at:seconds{cronproof_release=__RELEASE__}
      or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) 0 * cronjob:seen_at:seconds{cronproof_release=__RELEASE__}
        + on (namespace, cronjob) group_left () max by (namespace, cronjob) (label_replace(cronjob_items_rejected{namespace=__NAMESPACE__, exported_namespace=""} or cronjob_items_rejected{exported_namespace=__NAMESPACE__}, "namespace", "$1", "exported_namespace", "(.+)") > 0 unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronjob:seen_at:seconds{cronproof_release=__RELEASE__}))
      unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) cronproof:ignored{cronproof_release=__RELEASE__}
    )
    * on (namespace, cronjob) group_left (__ROUTING__) cronproof:watched{cronproof_release=__RELEASE__}
  labels:
    severity: warning
  annotations:
    summary: A run set items aside.
    description: "CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} rejected {{ $value }} of its items in its last run."
    runbook: docs/runbooks.md#cronjobitemsrejected
