from curatorium.site.cli import main

main()
