from mpsim.cli import main

main()
