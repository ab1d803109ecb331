rule: machine
entries:
- programs: pkill killall kill taskkill stop-process spps
  rule: broad-kill
  check: kill
  names: >-
    node nodejs python python3 java ruby php perl bun deno dotnet go cargo npm npx pnpm yarn uv electron claude codex
    code cursor vim nvim emacs chrome google-chrome chromium firefox safari msedge bash zsh sh fish pwsh powershell cmd
    ssh sshd ssh-agent tmux screen terminal iterm docker dockerd containerd postgres mysql mysqld mariadbd mongod redis
    redis-server nginx httpd apache2 apache systemd init launchd xorg gnome-shell windowserver explorer svchost git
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
- programs: crontab
  runs: -r
  would: delete all of the user's scheduled jobs
  instead: Keep a copy with `crontab -l`.
  stops: crontab -r
  passes: crontab -l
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
