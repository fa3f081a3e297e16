"use client";

import { useMutation } from "@tanstack/react-query";
import { LogOut } from "lucide-react";
import { signOut } from "next-auth/react";
import type { ReactNode } from "react";
import { ForgeLogins } from "@/forge/logins-section";
import { GithubAccount } from "@/github/account-section";
import { Column } from "@/shell/column";
import { Failure } from "@/shell/failure";
import { useMe } from "@/shell/me";
import { TopBar } from "@/shell/top-bar";
import { OwnKeys } from "@/teams/model-key";
import { YourTeams } from "@/teams/your-teams";
import { Button } from "@/ui/button";
import { CopyBlock } from "@/ui/copy";
import { Section } from "@/ui/section";
import { Connectors } from "./connectors";
import { Password, ResetLinks } from "./password";
import { Notifications, Profile } from "./profile";
import { Sessions } from "./sessions";
import { SignOnAccount } from "./sign-on";
import { Tokens } from "./tokens";

export function AccountPage(): ReactNode {
  const me = useMe();
  const leave = useMutation({
    mutationFn: () => signOut({ redirect: false, redirectTo: "/" }),
    onSuccess: () => location.assign("/sign-in"),
  });
  const commands = [
    `lazy login ${location.origin}`,
    "lazy init",
    'lazy create --goal "Fix the flaky login test" --start',
  ];
  return (
    <>
      <TopBar title="Account">
        <Button tone="quiet" icon={LogOut} busy={leave.isPending} onClick={() => leave.mutate()}>
          Sign out
        </Button>
      </TopBar>
      <Column heading={me.name} about={me.is_operator ? `${me.email} · operator of this install` : me.email}>
        <Failure error={leave.error} />
        <YourTeams />
        <SignOnAccount />
        <ForgeLogins />
        <Notifications />
        <OwnKeys />
        <Tokens />
        <Section
          title="Command line"
          about="Run these in a clone of your repository. To install lazy, run npm install -g ./apps/cli in Lazy's folder."
        >
          <CopyBlock what="commands" text={commands.join("\n")} />
        </Section>
        <Connectors />
        <GithubAccount />
        <Profile />
        {me.has_password && <Password />}
        <Sessions />
        {me.is_operator && <ResetLinks />}
      </Column>
    </>
  );
}
