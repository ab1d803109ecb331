@echo off
rem Opens Claude Code on /workflow in this project. Arguments go to `unity start`.
setlocal
cd /d "%~dp0.." || exit /b 1
set "PATH=%PATH%;%USERPROFILE%\.local\bin"
where /q unity || (
    echo error: unity is not installed. Run install-globally.ps1 from a clone of Unity. 1>&2
    exit /b 1
)
unity start %*
