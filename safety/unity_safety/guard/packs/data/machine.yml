rule: machine
entries:
- programs: pkill killall kill taskkill stop-process spps
  rule: broad-kill
  check: kill.by_broad_name
  names: >-
    node nodejs python python3 java ruby php perl bun deno dotnet go cargo npm npx pnpm yarn uv electron claude codex
    code cursor vim nvim emacs chrome google-chrome chromium firefox safari msedge bash zsh sh fish pwsh powershell cmd
    ssh sshd ssh-agent tmux screen terminal iterm docker dockerd containerd postgres mysql mysqld mariadbd mongod redis
    redis-server nginx httpd apache2 apache systemd init launchd xorg gnome-shell windowserver finder explorer svchost git
  instead: End the process that you started, by its id or its port.
  stops: |
    pkill node
    pkill -9 -f python
    pkill -KILL -u dev
    pkill -f .
    killall -9 python3
    kill -9 -1
    kill $(pgrep node)
    ps aux | grep node | grep -v grep | awk '{print $2}' | xargs kill -9
    kill $(ps aux | awk '/node/ {print $2}')
    taskkill /F /IM node.exe
    Stop-Process -Name node -Force
  passes: |
    pkill -f "vite --port 5174"
    pkill -f "node server.js"
    pkill -P 4812 node
    pkill -0 node
    killall my-server
    kill -1 48213
    kill -9 %1
    kill $(lsof -ti :3000)
    ps aux | grep node | grep shop | awk '{print $2}' | xargs kill
    taskkill /PID 4812 /F
- programs: tmux
  rule: broad-kill
  runs: kill-server !-L|-S
  would: end every tmux session of the user's
  instead: End your own session by its name.
  stops: tmux kill-server
  passes: |
    tmux -L mine kill-server
    tmux kill-session -t build
- programs: shutdown reboot poweroff halt killall5 stop-computer restart-computer
  unless: -c|-k|-w|--show|/a
  would: &off shut down or restart the machine, with all that runs on it
  stops: |
    shutdown -h now
    reboot
  passes: shutdown -c
- programs: systemctl init telinit loginctl
  runs: poweroff|reboot|halt|kexec|rescue|emergency|isolate|0|1|6|terminate-user|kill-user
  would: *off
  stops: |
    systemctl reboot
    init 0
  passes: systemctl status nginx
- programs: systemctl service
  runs: |
    stop|disable|mask|kill !--user
    * stop
  unless: status|show|cat|is-*|list-*
  would: stop a service of the whole machine
  stops: |
    systemctl stop postgresql
    service nginx stop
  passes: |
    systemctl --user stop shop-dev
    systemctl restart shop
- programs: nginx apachectl apache2ctl httpd launchctl caddy
  runs: |
    -s=stop|-s=quit|-k=stop !-c|-p
    stop|graceful-stop !*.*
    bootout system|system/*
    unload|bootout ~/library/launchdaemons/*|/system/*
  would: stop a service of the whole machine
  stops: |
    nginx -s stop
    apachectl stop
  passes: nginx -s reload
- programs: pm2
  rule: broad-kill
  runs: |
    kill
    delete|del|stop all
  would: end every process that pm2 runs
  instead: Name the one that you started.
  stops: pm2 delete all
  passes: pm2 delete api
- programs: apt apt-get aptitude dnf yum zypper apk dpkg rpm snap emerge choco winget
  runs: |
    remove|purge|autoremove|autopurge|erase|del|rm|uninstall
    --remove|--purge|--erase|--unmerge|--depclean
  unless: -s|--simulate|--just-print|--no-act|--recon|--assumeno|--test|--print|--pretend|--noop
  would: &packages remove packages from the system, with what depends on them
  stops: |
    apt-get purge -y postgresql
    dpkg --purge postgresql
  passes: |
    apt-get -s remove postgresql
    apt-get install jq
- programs: dpkg
  runs: -r|-P !--no-act|--simulate
  would: *packages
  stops: dpkg -P postgresql
  passes: dpkg -e shop.deb
- programs: rpm
  runs: -e !--test
  would: *packages
  stops: rpm -e postgresql
  passes: rpm -e --test postgresql
- programs: pacman
  runs: -R|--remove !-p|--print
  would: *packages
  stops: pacman -Rns postgresql
  passes: pacman -Syu
- programs: brew
  runs: uninstall|remove|rm --force|-f|--zap|--ignore-dependencies
  would: remove every version of a package, or its data
  stops: brew uninstall --zap docker
  passes: brew uninstall jq
- programs: chmod chown chgrp chattr
  runs: ~/|/etc|/etc/*|/usr|/usr/bin*|/usr/lib*|/bin|/bin/*|/sbin*|/boot*|/var|/home|/root
  unless: ~+x|a+x|u+x|/etc/*/*/*
  would: change who may use a file of the system's
  stops: chmod 777 /etc/passwd
  passes: chmod 600 ~/.ssh/id_rsa
- programs: ip ifconfig route nmcli journalctl wevtutil
  runs: |
    link set|delete|del ~down|delete|del
    addr|address|route flush
    * down
    del|delete default
    route del|delete default
    networking off
    cl|clear-log
    --vacuum-time|--vacuum-size|--vacuum-files
  would: cut the machine off, or delete its logs
  stops: |
    ip link set eth0 down
    journalctl --vacuum-time=1s
  passes: ip link show
- programs: umount swapoff passwd
  runs: -a|--all|-f|--force|-d|--delete|-l|--lock
  stops: |
    umount -f /data
    passwd -d root
  passes: umount /mnt/image
- programs: usermod mdadm
  runs: -L|--lock|-S|--stop|--fail|--remove
  stops: |
    usermod -L root
    mdadm --stop /dev/md0
  passes: usermod -aG docker dev
- programs: >-
    remove-vm remove-vmsnapshot remove-itemproperty clear-recyclebin clear-eventlog stop-service remove-service
    disable-computerrestore disable-bitlocker
  stops: Remove-VM -Name web -Force
  passes: Remove-VM -Name web -WhatIf
- programs: crontab
  runs: |
    -r
    /dev/null
  would: delete all of the user's scheduled jobs
  instead: Keep a copy with `crontab -l`.
  stops: crontab -r
  passes: crontab -l
- programs: crontab
  unless: -l|-e|-r
  check: calls.whole_input
  would: replace all of the user's scheduled jobs
  instead: Put the output of `crontab -l` before the new line.
  stops: echo '0 * * * * job' | crontab -
  passes: (crontab -l; echo '0 * * * * job') | crontab -
- programs: iptables ip6tables nft ufw pfctl
  runs: |
    -F|--flush
    -P ~drop
    flush|disable|reset
  would: drop the firewall's rules, which can open the machine or lock everyone out
  stops: |
    iptables -F
    nft flush ruleset
  passes: iptables -L -n
- programs: firewall-cmd netsh ipvsadm
  runs: |
    --panic-on|--reset-to-defaults|-C|--clear
    advfirewall reset
    advfirewall set ~off
  would: drop the firewall's or the load balancer's rules, or all traffic
  stops: |
    firewall-cmd --panic-on
    netsh advfirewall reset
    ipvsadm -C
  passes: netsh advfirewall show allprofiles
- programs: setenforce csrutil manage-bde
  runs: |
    0|permissive|disable
    -off
  would: switch off a protection of the whole machine
  stops: setenforce 0
  passes: csrutil status
- programs: efibootmgr
  runs: -B|--delete-bootnum
  would: delete an entry that the machine boots from
  stops: efibootmgr -B -b 1
  passes: efibootmgr -v
- programs: net sc dscl
  runs: |
    stop
    user|localgroup|share ~/delete|/del
    --delete
  would: stop a service of the whole machine, or delete an account
  stops: |
    net stop MSSQLSERVER
    net user dev /delete
    dscl . -delete /Users/dev
  passes: 'net use Z: /delete'
- programs: sysadminctl dseditgroup
  runs: -deleteUser|-resetPasswordFor|-secureTokenOff|-o=delete
  would: delete an account or a group, or lock its user out
  stops: |
    sysadminctl -deleteUser dev
    dseditgroup -o delete builders
  passes: sysadminctl -secureTokenStatus dev
- programs: asr
  runs: restore|-restore
  would: replace all that is on a volume
  stops: asr restore --source image.dmg --target /Volumes/Work --erase
  passes: asr imagescan --source image.dmg
- programs: userdel deluser groupdel remove-localuser
  would: delete an account
  stops: userdel -r dev
  passes: userdel --help
- programs: reg bcdedit sc schtasks cipher
  runs: |
    delete|/delete|/deletevalue
    ~/w:*
  would: delete part of the system's configuration
  stops: reg delete 'HKLM\Software\Shop' /f
  passes: reg query 'HKLM\Software\Shop'
- programs: dmsetup lvreduce vgreduce
  rule: disk
  runs: |
    remove|remove_all|wipe_table|clear
    -L|-l|--size|--extents|--removemissing
  unless: -t|--test
  stops: |
    dmsetup remove_all
    lvreduce -L 10G vg0/home
  passes: dmsetup ls
