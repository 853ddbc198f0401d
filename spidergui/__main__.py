from spidergui.cli import main

main()
