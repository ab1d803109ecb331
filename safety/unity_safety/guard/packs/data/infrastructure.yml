rule: infrastructure
dry_runs:
  terraform tofu terragrunt: state rm|remove|mv|move --dry-run
  cloud-nuke: --dry-run
entries:
- programs: &terraform terraform tofu terragrunt terramate terraspace cdktf
  runs: |
    destroy|destroy-all|down
    run-all|run|stack|all ... destroy
    run --all ~destroy
    ... apply --destroy
    apply *destroy*plan|*plan*destroy|destroy.out
  args_from: TF_CLI_ARGS_apply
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
  confirmed: ... apply|deploy
  args_from: TF_CLI_ARGS TF_CLI_ARGS_apply
  unless: ~*.tfplan|tfplan|*.plan|plan.out|--refresh-only
  would: &unread apply a plan that nobody has read, with any replacements in it
  instead: &plan Save a plan with `plan -out FILE`, show it, and apply that file.
  stops: |
    tofu -chdir=infra apply -auto-approve
    TF_CLI_ARGS_apply=-auto-approve tofu apply
    echo yes | terraform apply
    yes yes | terraform apply
  passes: |
    echo no | terraform apply
    tofu apply -refresh-only -auto-approve
    terraform apply
    terraform apply -auto-approve tfplan
- programs: *terraform
  runs: apply
  check: calls.after
  says: |
    terraform|tofu|terragrunt plan --destroy
  would: *unread
  instead: *plan
  stops: |
    terraform plan -destroy -out=all.tfplan && terraform apply all.tfplan
  passes: yes | head -1; terraform apply
- programs: *terraform
  runs: |
    state rm|remove|push|mv|move|replace-provider
    workspace|env delete
    force-unlock|taint
  would: change the state by hand, which can orphan or replace what it records
  instead: Keep a copy first with `state pull`.
  stops: |
    terraform state rm aws_db_instance.main
    tofu state remove aws_db_instance.main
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
  confirmed: up|update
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
    npx cdk destroy --all --force --dry-run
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
