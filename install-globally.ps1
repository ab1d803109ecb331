# Installs the `unity` command for this user and, given a path, Unity in that project.
#   pwsh install-globally.ps1 [PROJECT]
$installer = [IO.Path]::Combine($PSScriptRoot, 'installer', 'unity_installer', 'tool', 'environment.py')
# Windows PowerShell mangles a quoted argument that ends in a backslash, as a completed folder name does.
$forwarded = @($args | ForEach-Object { "$_" -replace '(?<=[^:\\])\\+$', '' })

# Each candidate is run, because on Windows `python3` may be a stub that only opens the Store.
foreach ($python in 'py', 'python3', 'python', 'python3.14', 'python3.13', 'python3.12', 'python3.11') {
    if (-not (Get-Command $python -CommandType Application -ErrorAction Ignore)) { continue }
    & $python '-E' -c 'import sys; sys.exit(sys.version_info < (3, 11))' *> $null
    if ($LASTEXITCODE -eq 0) {
        & $python '-E' '-P' $installer @forwarded
        exit $LASTEXITCODE
    }
}
if (Get-Command uv -CommandType Application -ErrorAction Ignore) {
    & uv run --no-project --python '>=3.11' python '-E' '-P' $installer @forwarded
    exit $LASTEXITCODE
}
[Console]::Error.WriteLine('error: Unity needs Python 3.11 or newer, or uv. Install one of them, then run this again.')
exit 1
