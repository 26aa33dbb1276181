owner: nobody
