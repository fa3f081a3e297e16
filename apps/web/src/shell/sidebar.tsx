import { useQuery } from "@tanstack/react-query";
import {
  Activity,
  CalendarClock,
  ChartColumn,
  FolderGit2,
  Inbox,
  LayoutGrid,
  type LucideIcon,
  Network,
  Plus,
  Search,
  Settings,
  SlidersHorizontal,
  UserRound,
} from "lucide-react";
import { usePathname } from "next/navigation";
import { Fragment, type ReactNode } from "react";
import { useTRPC } from "@/client/trpc";
import { usePlace } from "@/client/use-place";
import { ScriptedBadge } from "@/ui/badge";
import { Kbd, withMod } from "@/ui/keys";
import { Link } from "@/ui/link";
import { useMe } from "./me";
import { TeamMenu } from "./team-menu";
import { useOpenPalette } from "./use-palette";

type ItemProps = { href: string; icon: LucideIcon; name: string; current?: boolean; children?: ReactNode };

const ROW =
  "flex h-7 shrink-0 items-center gap-2 rounded-md px-2 text-left text-soft pointer-coarse:h-10 hover:bg-hover aria-[current]:bg-hover aria-[current]:font-medium aria-[current]:text-ink";

function Item({ href, icon: Icon, name, current, children }: ItemProps) {
  const here = usePathname() === href;
  return (
    <Link href={href} aria-current={here || current ? "page" : undefined} className={ROW}>
      <Icon className="text-faint" />
      <span className="flex-1 truncate">{name}</span>
      {children}
    </Link>
  );
}

function TeamItems({ team }: { team: string }) {
  const trpc = useTRPC();
  const place = usePlace();
  const here = usePathname();
  const projects = useQuery(trpc.projects.list.queryOptions({ team })).data;
  const mayAdd = useQuery(trpc.teams.get.queryOptions({ team })).data?.can_administer;
  return (
    <>
      <Item href={`/${team}`} icon={LayoutGrid} name="Home" />
      <Item href={`/${team}/-/usage`} icon={ChartColumn} name="Usage" />
      <Item
        href={`/${team}/-/settings`}
        icon={Settings}
        name="Settings"
        current={here.startsWith(`/${team}/-/settings`)}
      />
      <p className="mt-4 mb-0.5 px-2 font-medium text-faint text-xs">Projects</p>
      {projects?.map(({ name, slug, scripted }) => (
        <Fragment key={name}>
          <Item
            href={`/${name}`}
            icon={FolderGit2}
            name={slug}
            current={name === place.project && !/^\/[^/]+\/[^/]+\/(clusters|schedules|settings)/.test(here)}
          >
            {scripted && <ScriptedBadge />}
          </Item>
          {name === place.project && (
            <div className="flex flex-col gap-px pl-5">
              <Item href={`/${name}/clusters`} icon={Network} name="Clusters" />
              <Item
                href={`/${name}/schedules`}
                icon={CalendarClock}
                name="Schedules"
                current={here.startsWith(`/${name}/schedules`)}
              />
              <Item
                href={`/${name}/settings`}
                icon={SlidersHorizontal}
                name="Configuration"
                current={here.startsWith(`/${name}/settings`)}
              />
            </div>
          )}
        </Fragment>
      ))}
      {mayAdd && <Item href={`/${team}/-/new`} icon={Plus} name="New project" />}
    </>
  );
}

export function Sidebar(): ReactNode {
  const me = useMe();
  const place = usePlace();
  const waiting = useQuery(useTRPC().everywhere.inbox.queryOptions()).data?.length;
  const team = (me.teams.find(({ slug }) => slug === place.team) ?? me.teams[0])?.slug;
  return (
    <nav aria-label="Main" className="flex h-full flex-col gap-2 p-2 md:pt-4">
      <TeamMenu team={team} />
      <div className="-m-1 flex flex-1 flex-col gap-px overflow-y-auto p-1">
        <button type="button" className={ROW} onClick={useOpenPalette()}>
          <Search className="text-faint" />
          <span className="flex-1">Find</span>
          <Kbd>{withMod("K")}</Kbd>
        </button>
        <Item href="/inbox" icon={Inbox} name="Inbox">
          {Boolean(waiting) && <span className="text-soft text-xs tabular-nums">{waiting}</span>}
        </Item>
        {team && <TeamItems team={team} />}
      </div>
      {me.is_operator && <Item href="/-/install" icon={Activity} name="Install" />}
      <Item href="/account" icon={UserRound} name={me.name} />
    </nav>
  );
}
