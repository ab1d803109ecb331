rule: storage
dry_runs:
  restic rustic: forget|prune|rewrite --dry-run
  rclone borg borgmatic kopia duplicity duplicacy pgbackrest s3cmd s5cmd s4cmd mc mcli azcopy b2 tarsnap: --dry-run
entries:
- programs: rclone
  runs: |
    purge|delete|deletefile|cleanup|dedupe|rmdirs *:*
    sync|bisync * *:* !--backup-dir
    move|moveto *:*
  unless: |
    -n|-i|--interactive
    dedupe --dedupe-mode=list|--dedupe-mode=skip|list|skip
  would: delete files from the remote
  instead: &dry See what would go with --dry-run.
  stops: |
    rclone purge offsite:photos
    rclone sync ./empty offsite:photos
  passes: |
    rclone dedupe --dedupe-mode list offsite:photos
    rclone size offsite:photos
    rclone copy . offsite:photos
    rclone sync -n . offsite:photos
- programs: gsutil
  runs: |
    rm|rb
    rsync -d !-n
  instead: List it with `gsutil ls` first.
  stops: |
    gsutil -m rm -r gs://shop
    gsutil rsync -dr . gs://shop
  passes: gsutil rsync -r . gs://shop
- programs: s3cmd s5cmd s4cmd mc mcli azcopy b2 swift ossutil coscli uplink
  runs: |
    rm|rb|del|delete|remove|delete-*
    bucket|file|key delete
    sync|mirror --delete|--delete-removed|--remove|--delete-destination=true
    admin ... <delete>
  unless: --fake
  instead: *dry
  stops: |
    mc rm --recursive --force minio/shop
    s3cmd del -r s3://shop
    azcopy remove https://a.blob.core.windows.net/shop --recursive
    mc mirror --remove . minio/shop
  passes: |
    mc ls minio/shop
    mc alias rm old
- programs: >-
    restic rustic borg borgmatic kopia duplicity duplicacy tarsnap bup pgbackrest barman wal-g tmutil timeshift snapper
    rdiff-backup proxmox-backup-client
  runs: |
    forget|prune|delete|compact|recreate|rdelete|repo-delete|expire|stanza-delete|cleanup|remove|remove-*|uninstall|rm
    deletelocalsnapshots|thinlocalsnapshots
    key|snapshot|backup|blob|content|repository remove|delete|expire|forget|rm
    rewrite --forget
    unlock --remove-all
    --delete|--delete-all|--remove-older-than|--nuke
  unless: -n
  would: delete backups, or the means to read them
  instead: List the snapshots first, or make a dry run where the tool has one.
  stops: |
    restic forget --keep-last 1 --prune
    borg delete /backups::monday
    kopia snapshot delete k1 --delete
  passes: |
    restic forget --keep-last 1 --dry-run
    borg prune -n --keep-daily 7 /backups
    restic snapshots
- programs: tarsnap
  runs: -d
  would: delete a backup
  stops: tarsnap -d -f monday
  passes: tarsnap --list-archives
- programs: velero
  runs: ... delete|uninstall
  would: delete backups, with their data in the object store
  stops: velero backup delete nightly -n backups
  passes: velero backup get
- programs: btrfs zfs
  runs: |
    subvolume|sub|subvol delete|del
    device remove|delete
    rollback -r|-R
  would: delete a subvolume or its snapshots
  stops: |
    btrfs subvolume delete /mnt/@home
    zfs rollback -r tank/home@old
  passes: btrfs subvolume list /
- programs: hdfs hadoop
  runs: |
    dfs|fs -rm|-rmr|-expunge
    namenode -format
  stops: hdfs dfs -rm -r -skipTrash /data
  passes: hdfs dfs -ls /data
- programs: ceph rbd rados radosgw-admin gluster
  runs: |
    ... <delete>
    rmpool
  stops: |
    ceph osd pool delete data data --yes-i-really-really-mean-it
    rbd rm pool/image
  passes: ceph osd pool ls
- programs: dvc
  runs: |
    gc
    destroy
  unless: --dry
  would: delete versions of data that nothing else may hold
  stops: dvc gc --workspace --cloud -f
  passes: dvc pull
- programs: vssadmin wbadmin wmic
  runs: |
    delete
    shadowcopy ~delete
  would: delete the system's restore points or backups
  stops: vssadmin delete shadows /all
  passes: vssadmin list shadows
- programs: sftp lftp ftp smbclient
  check: scripts.lines
  text: -e -c
  files: -b -f
  says: |
    rm|mrm|rmdir|delete|mdelete|del|deltree
    mirror --delete|--delete-first|-e
  would: delete files on the server
  stops: |
    echo 'rm /srv/data/*' | sftp host.example
    lftp -e 'mirror -R --delete dist /www; quit' ftp.example.com
  passes: echo 'put dist/app.whl' | sftp host.example
