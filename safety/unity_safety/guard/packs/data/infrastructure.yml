rule: infrastructure
entries:
- programs: &terraform terraform tofu terragrunt terramate terraspace cdktf
  runs: |
    destroy|destroy-all|down
    run-all|run|stack|all ... destroy
    run --all ~destroy
    ... apply --destroy
    apply *destroy*plan|*plan*destroy|destroy.out
  unless: ... plan
  would: destroy all the infrastructure that it manages
  instead: Show the user `plan -destroy`.
  stops: |
    terraform destroy -auto-approve
    terraform -chdir=infra apply -destroy
    terraform apply destroy.tfplan
    terragrunt run-all destroy
    terragrunt run --all -- destroy
  passes: |
    terraform plan -destroy
    terraform apply -var-file no-destroy.tfvars
    terraform destroy -help
- programs: *terraform
  runs: ... apply|apply-all|deploy|up --auto-approve|--terragrunt-non-interactive|--non-interactive|-y
  unless: ~*.tfplan|tfplan|*.plan|plan.out
  would: &unread apply a plan that nobody has read, with any replacements in it
  instead: &plan Save a plan with `plan -out FILE`, show it, and apply that file.
  stops: tofu -chdir=infra apply -auto-approve
  passes: |
    terraform apply
    terraform apply -auto-approve tfplan
- programs: *terraform
  runs: apply
  check: scripts.says
  says: ^yes\b
  would: *unread
  instead: *plan
  stops: echo yes | terraform apply
  passes: echo no | terraform apply
- programs: *terraform
  runs: apply
  check: calls.after
  says: |
    yes yes
    terraform|tofu|terragrunt plan --destroy
  would: *unread
  instead: *plan
  stops: |
    yes yes | terraform apply
    terraform plan -destroy -out=all.tfplan && terraform apply all.tfplan
  passes: yes | head -1; terraform apply
- programs: *terraform
  runs: |
    state rm|push|mv|replace-provider
    workspace delete
    force-unlock|taint
  would: change the state by hand, which can orphan or replace what it records
  instead: Keep a copy first with `state pull`.
  stops: |
    terraform state rm aws_db_instance.main
    terraform force-unlock -force 1234
  passes: |
    terraform state list
    terraform state rm -dry-run aws_db_instance.main
- programs: pulumi
  runs: |
    destroy|down|dn|cancel
    stack|env rm|remove
    state delete
    up|update -y|--yes|-f|--skip-preview
  unless: --preview-only
  instead: Show the user `pulumi preview`, or add --preview-only.
  stops: |
    pulumi destroy --yes
    pulumi stack rm prod --force
    pulumi up -y
  passes: |
    pulumi preview
    pulumi destroy --preview-only
    pulumi config rm key
- programs: cdk aws-cdk sam serverless sls sst azd copilot amplify ampx chalice zappa eb waypoint juju bosh kamal alchemy
  runs: |
    destroy|delete|remove|down|undeploy|terminate|destroy-*|remove-*|kill-controller|delete-*
    app|env|svc|job|stack|sandbox|storage|pipeline|accessory|secret delete|remove
  would: delete the whole stack, with its databases and buckets
  stops: |
    npx cdk destroy --all --force
    sam delete --no-prompts
    serverless remove --stage prod
    azd down --purge
  passes: |
    npx cdk diff
    serverless plugin uninstall -n offline
- programs: aws-nuke cloud-nuke
  runs: |
    --no-dry-run
    aws|gcp
  would: delete everything in a cloud account
  stops: aws-nuke run -c nuke.yml --no-dry-run
  passes: aws-nuke run -c nuke.yml
- programs: ansible salt
  runs: ~*state=absent*|-m=reboot|file.remove|system.reboot
  unless: --check|-C|--list-hosts|test=true
  would: delete from, or restart, every host that it names
  instead: Try it with --check.
  stops: |
    ansible all -m file -a "path=/srv/shop state=absent"
    ansible web -m reboot
  passes: ansible all -m ping
- programs: ansible-playbook
  runs: ~*destroy*|*teardown*|*decommission*|*wipe*|*state=absent*
  unless: --check|-C|--syntax-check|--list-tasks|--list-hosts|--skip-tags
  instead: Try it with --check.
  stops: ansible-playbook -i prod teardown.yml
  passes: ansible-playbook -i prod teardown.yml --check
