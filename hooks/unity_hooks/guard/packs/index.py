"""Which pack knows which program, so that a command loads no other."""

from functools import cache

PACKS = {
    "cloud": "aiven akamai aliyun appwrite aptible atlas avn aws az cf civo clever cloudflared convex databricks"
    " deployctl doctl dokku eas exo fastly firebase firebase-tools flarectl fly flyctl gcloud hcloud heroku hf"
    " huggingface-cli ibmcloud koyeb linode linode-cli modal neon neonctl netlify netlify-cli northflank ntl oci"
    " openstack ovhai platform pscale railway render runpodctl scalingo scw sky supabase surge turso upctl upstash"
    " upsun vastai vc vercel vultr-cli wrangler yc",
    "cluster": "argo argocd cilium clusterctl consul devspace eksctl faas-cli flux helm helmfile istioctl k k0s k3s"
    " k3s-agent-uninstall k3s-killall k3s-uninstall kapp kn kops kubeadm kubecolor kubectl linkerd microk8s nomad oc"
    " rancher rke rke2 rke2-uninstall rosa scancel skaffold talosctl tilt tkn vcluster",
    "code": "deno node nodejs perl php python python3 ruby ts-node tsx",
    "containers": "buildah colima crictl ctr ddev devpod docker docker-compose finch govc incus k3d kind lando limactl"
    " lxc minikube multipass nerdctl orb orbctl pct podman podman-compose prlctl qm rdctl tart vagrant vboxmanage"
    " virsh vmrun",
    "database": "airflow beeline bq cassandra-cli cbt celery clickhouse clickhouse-client cockroach confluent"
    " couchbase-cli cqlsh cypher-shell db2 dolt dropdb dropuser duckdb etcdctl hive impala-shell influx invoke-sqlcmd"
    " iredis isql kaf kafka-acls kafka-configs kafka-consumer-groups kafka-delete-records kafka-storage kafka-topics"
    " kcl keydb-cli litecli mariadb mariadb-admin mongo mongoimport mongorestore mongosh mssql-cli mycli mysql"
    " mysqladmin mysqlsh nats nc ncat neo4j-admin netcat nodetool osql pg_ctl pg_dropcluster pg_resetwal pg_restore"
    " pgcli presto psql pulsar-admin rabbitmqadmin rabbitmqctl redis-cli rpk rq snow snowsql socat spark-sql sqlcl"
    " sqlcmd sqlite sqlite3 sqlplus tctl telnet temporal trino usql valkey-cli vsql ysqlsh zkcli",
    "forge": "bfg bk buildkite-agent circleci drone gh gitlab-runner glab hg java jcli jenkins jenkins-cli p4 sem"
    " semaphore svn tea travis woodpecker-cli",
    "infrastructure": "alchemy amplify ampx ansible ansible-playbook aws-cdk aws-nuke azd bosh cdk cdktf chalice"
    " cloud-nuke copilot eb juju kamal pulumi salt sam serverless sls sst terraform terragrunt terramate terraspace"
    " tofu waypoint zappa",
    "machine": "apache2ctl apachectl apk apt apt-get aptitude bcdedit brew caddy chattr chgrp chmod choco chown cipher"
    " clear-eventlog clear-recyclebin crontab csrutil deluser disable-bitlocker disable-computerrestore dmsetup dnf"
    " dpkg dscl efibootmgr emerge firewall-cmd groupdel halt httpd ifconfig init ip ip6tables iptables ipvsadm"
    " journalctl kill killall killall5 launchctl loginctl lvreduce manage-bde mdadm net netsh nft nginx nmcli pacman"
    " passwd pfctl pkill pm2 poweroff reboot reg remove-itemproperty remove-localuser remove-service remove-vm"
    " remove-vmsnapshot restart-computer route rpm sc schtasks service setenforce shutdown snap spps stop-computer"
    " stop-process stop-service swapoff systemctl taskkill telinit tmux ufw umount userdel usermod vgreduce wevtutil"
    " winget yum zypper",
    "orm": "ace aerich alembic artisan bench buffalo cake console dbmate diesel django django-admin dotnet dotnet-ef"
    " drizzle-kit drush edgedb flask flyway gel goose gradle gradlew hanami hasura knex kysely liquibase manage.py"
    " medusa migrate mikro-orm mix mvn mvnw payload prisma rails rake redwood rw sail sea-orm-cli sequelize"
    " sequelize-cli soda spark sqitch sqlx symfony typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm wp yii",
    "secret-store": "akeyless bao berglas bw bws certbot chamber credstash doppler gopass gpg gpg2 infisical"
    " keepassxc-cli keyring keytool lpass op openssl pass secret-tool security ssh-add ssh-keygen vault",
    "service": "acli algolia amtool apigeecli auth0 awscurl cli53 contentful curl curlie datadog-ci deck dnscontrol"
    " dog elasticdump exim exim4 gam gcx grafanactl grpcurl headscale http https invoke-restmethod invoke-webrequest"
    " irm iwr jira kcadm kong kongctl ldapdelete ldcli m365 meilisearch mimirtool mlflow newrelic ngrok nsupdate okta"
    " pac pc pd pinecone postsuper rndc sanity sendgrid sentry-cli sf sfdx shopify splunk stripe tailscale twilio"
    " typesense wandb wget xh xhs zerotier-cli",
    "storage": "azcopy b2 barman borg borgmatic btrfs bup ceph coscli duplicacy duplicity dvc ftp gluster gsutil"
    " hadoop hdfs kopia lftp mc mcli ossutil pgbackrest proxmox-backup-client rados radosgw-admin rbd rclone"
    " rdiff-backup restic rustic s3cmd s4cmd s5cmd sftp smbclient snapper swift tarsnap timeshift tmutil uplink velero"
    " vssadmin wal-g wbadmin wmic zfs",
    "unpublish": "anaconda bun cargo cloudsmith conan crane devpi gcrane gem hub-tool jf jfrog npm nuget oras ovsx"
    " package_cloud pnpm pod regctl skopeo vsce yarn",
}


@cache
def pack_of(program: str) -> str | None:
    """A dictionary of all the programs would take each hook longer to build than this takes."""
    named = (pack for pack, programs in PACKS.items() if program in programs and program in programs.split())
    return next(named, None)
